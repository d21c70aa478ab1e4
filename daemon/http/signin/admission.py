"""What a session may do. A request that has none is left to the rules for tokens."""

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool

from tfwatch.config.settings import Settings
from tfwatch.daemon.http.access import READING, Access, is_probe
from tfwatch.daemon.http.pages.rendering import problem
from tfwatch.daemon.http.signin.addresses import ACTIONS, AUTH, WITH_TOKEN
from tfwatch.daemon.http.signin.notices import ask_to_sign_in, why_no_access
from tfwatch.daemon.http.visitor import Visitor
from tfwatch.storage.database import StorageError

NO_SIGN_IN = "Actions are for people who have signed in, and this daemon has no `auth` in its config."
ONLY_READS = "You can read, but only a member of one of the `writers` groups can act. Nothing was done."


async def admit(visitor: Visitor, access: Access, settings: Settings) -> Response | None:
    """Returns the page that turns a person away. A program is refused with an `HTTPException`."""
    request, sessions = visitor.request, visitor.sessions
    acts = _is_under(request, ACTIONS)
    # The API takes only tokens, so no route there needs a guard against other sites' forms.
    if not sessions or is_probe(request) or _is_under(request, "/api"):
        access.check(request, settings)
        return problem(request, 403, "Not allowed", NO_SIGN_IN) if acts else None
    if request.method in READING and _is_under(request, "/static"):  # The sign-in's own pages need them.
        return None

    try:
        visitor.signed_in = await run_in_threadpool(sessions.find, request)
    except StorageError:  # Its reason is not for someone who may be a stranger.
        return problem(request, 503, "The history cannot be read", "The database is away. Try again later.")
    signed_in = visitor.signed_in

    if _is_under(request, AUTH) and (signed_in or request.method in READING):
        return None
    if not signed_in and (acts or _should_sign_in(request, access)):
        return ask_to_sign_in(request, sessions.addresses)
    if signed_in and not signed_in.role:
        return problem(request, 403, "No access", why_no_access(signed_in.person, sessions.oidc))
    if acts:
        return None if visitor.writes else problem(request, 403, "Not allowed", ONLY_READS)
    if not (signed_in and request.method in READING):
        access.check(request, settings)
    return None


def _should_sign_in(request: Request, access: Access) -> bool:
    is_browser = "text/html" in request.headers.get("Accept", "")
    prefers_token = access.has_token and WITH_TOKEN in request.query_params
    return is_browser and not prefers_token and not access.knows(request)


def _is_under(request: Request, prefix: str) -> bool:
    path: str = request.scope["path"]
    return path.startswith(f"{prefix}/")
