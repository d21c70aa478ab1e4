"""The pages that someone sees who is not let in."""

from fastapi import Request, Response

from tfwatch.config.auth import Oidc
from tfwatch.config.lists import in_a_line
from tfwatch.daemon.http.pages.rendering import respond
from tfwatch.daemon.http.signin.addresses import ACTIONS, AUTH, Addresses, page_of
from tfwatch.watch.people import Person

MAX_GROUPS_SHOWN = 20
ENDED = "Your session has ended, so nothing was done. Sign in, and try again."


def notice(request: Request, status_code: int, title: str, message: str, back: str = "") -> Response:
    """With a way to sign in, and then go `back` to a page."""
    return respond(request, "sign_in.html", status_code, title=title, message=message, back=back)


def ask_to_sign_in(request: Request, addresses: Addresses) -> Response:
    """Not a redirect: after a form, such as the filters, `form-action` would stop that at the provider."""
    back = page_of(request)
    if f"/{back}".startswith((f"{ACTIONS}/", f"{AUTH}/")):  # It was for the session that has ended.
        back = request.query_params.get("back", "")
    if request.method == "POST":
        response = notice(request, 401, "Signed out", ENDED, back)
    else:
        response = notice(request, 401, "Signing in", "You are on your way to your company's sign-in.", back)
        response.headers["Refresh"] = f"0; url={addresses.login(back)}"
    response.headers["WWW-Authenticate"] = 'Bearer realm="tfwatch"'
    return response


def why_no_access(person: Person, oidc: Oidc) -> str:
    if not person.groups:
        return (
            f"You are {person.name}, and the provider names no group of yours in the claim "
            f"`{oidc.groups_claim}`. Ask whoever runs tfwatch to add you to one, or to check "
            "`groups_claim` and `scopes`."
        )
    return (
        f"You are {person.name}, and none of your groups ({in_a_line(person.groups, MAX_GROUPS_SHOWN)}) "
        "is among the `readers` or the `writers`. Ask whoever runs tfwatch."
    )
