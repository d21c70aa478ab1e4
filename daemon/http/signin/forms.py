"""The guard on every form that changes something."""

import hmac
from typing import Annotated

from fastapi import Form, Request

from tfwatch.daemon.http.signin.sessions import SignedIn
from tfwatch.watch.errors import ForbiddenError

NOT_OUR_FORM = (
    "That form did not come from a page of this session, so nothing was done. Reload the page, and try again."
)


def check_form(request: Request, form_token: Annotated[str, Form()] = "") -> None:
    """`Origin` is of no use here: under `Referrer-Policy: no-referrer`, our own forms send `null`."""
    signed_in: SignedIn | None = request.state.visitor.signed_in
    is_foreign = request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin"
    if is_foreign or not (
        signed_in and hmac.compare_digest(form_token.encode(), signed_in.form_token.encode())
    ):
        raise ForbiddenError(NOT_OUR_FORM)
