"""To the provider and back, and out again. The gate lets anyone reach these."""

from typing import TYPE_CHECKING, Annotated

import structlog
from fastapi import APIRouter, Depends, Request, Response
from fastapi.concurrency import run_in_threadpool

from tfwatch.daemon.http.pages.routing import PageRoute
from tfwatch.daemon.http.signin.addresses import AUTH, local, see_other
from tfwatch.daemon.http.signin.forms import check_form
from tfwatch.daemon.http.signin.notices import notice, why_no_access
from tfwatch.daemon.http.signin.sessions import Departed, Sessions
from tfwatch.watch.errors import NotFoundError, SignInError

if TYPE_CHECKING:
    from tfwatch.watch.oidc import IdentityProvider

FAILED = "Sign-in failed"
NOT_BEGUN_HERE = (
    "This sign-in has been used, took too long, or began in another browser. "
    "If it happens again, check that the browser takes cookies from this site."
)
SIGNED_OUT = "You have signed out of tfwatch. You may still be signed in to your company's account."

log = structlog.get_logger()


def _configured(request: Request) -> Sessions:
    sessions: Sessions | None = request.state.visitor.sessions
    if not sessions:
        raise NotFoundError("This daemon has no sign-in. `auth` in its config turns that on.")
    return sessions


Configured = Annotated[Sessions, Depends(_configured)]
router = APIRouter(prefix=AUTH, include_in_schema=False, route_class=PageRoute)


@router.get("/login")
async def login(request: Request, sessions: Configured, back: str = "") -> Response:
    try:
        url, handshake = await _provider(sessions).begin()
    except SignInError as error:
        return _failed(request, 502, str(error), back)
    response = see_other(url)
    sessions.depart(response, Departed(handshake, local(back)))
    return response


@router.get("/callback")
async def callback(request: Request, sessions: Configured, state: str = "") -> Response:
    if departed := sessions.returning(request, state):
        response = await _admit(request, sessions, departed)
        sessions.forget(response, state)
        return response
    if request.state.visitor.signed_in:  # As after the browser's Back button.
        return see_other(sessions.addresses.home)
    return _failed(request, 400, NOT_BEGUN_HERE)


@router.post("/logout")
def logout(request: Request, sessions: Configured, _: Annotated[None, Depends(check_form)]) -> Response:
    response = see_other(sessions.addresses.url(f"{AUTH}/signed-out"))
    sessions.end(request, response)
    person = request.state.visitor.signed_in.person
    log.info("signed out", user=person.name, subject=person.subject)
    return response


@router.get("/signed-out")
def signed_out(request: Request, sessions: Configured) -> Response:
    """Any other page would sign the person straight back in."""
    if request.state.visitor.signed_in:
        return see_other(sessions.addresses.home)
    return notice(request, 200, "Signed out", SIGNED_OUT)


async def _admit(request: Request, sessions: Sessions, departed: Departed) -> Response:
    provider, answer = _provider(sessions), request.query_params
    if not (code := answer.get("code")):
        reason = provider.quote(answer.get("error", "no code"), answer.get("error_description"))
        return _failed(request, 403, f"The provider did not sign you in ({reason}).", departed.back)
    try:
        person = await provider.finish(departed.handshake, code)
    except SignInError as error:
        return _failed(request, 502, str(error), departed.back)
    who = {"user": person.name, "subject": person.subject, "groups": person.groups}
    if not (role := sessions.oidc.role_of(person.groups)):
        log.warning("sign-in refused; in no listed group", **who)
        return notice(request, 403, "No access", why_no_access(person, sessions.oidc), departed.back)
    response = see_other(sessions.addresses.page(departed.back))
    await run_in_threadpool(sessions.start, response, person)
    log.info("signed in", **who, issuer=sessions.oidc.issuer, role=role)
    return response


def _failed(request: Request, status_code: int, message: str, back: str = "") -> Response:
    log.warning("sign-in failed", error=message)
    return notice(request, status_code, FAILED, message, back)


def _provider(sessions: Sessions) -> "IdentityProvider":
    from tfwatch.watch.oidc import IdentityProvider  # Most daemons never need Authlib.

    return IdentityProvider(sessions.oidc, sessions.addresses.external_url)
