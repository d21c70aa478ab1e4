"""Errors as responses. The message is the one that the command line prints."""

from collections.abc import Mapping

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
from pydantic_core import ErrorDetails
from starlette.exceptions import HTTPException as RoutingError

from tfwatch.config.errors import UserError
from tfwatch.daemon.http.pages.routing import no_such_page
from tfwatch.storage.database import StorageError
from tfwatch.watch.errors import AmbiguousError, NotFoundError, NotReadyError, OutOfOrderError
from tfwatch.watch.remote.wire import API, HISTORY_WANTED, HistoryWantedError
from tfwatch.watch.views import Refusal

MAX_PROBLEMS = 5
STATUS_CODES: dict[type[UserError], int] = {
    NotFoundError: 404,
    AmbiguousError: 409,
    OutOfOrderError: 409,
    NotReadyError: 503,
    StorageError: 503,
}
NO_ROUTE = f"There is nothing at this address. {API}/openapi.json lists the routes of this version."


def refusal(request: Request, code: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    """JSON from the API, and a sentence for a person anywhere else."""
    if _is_for_the_api(request):
        return Response(Refusal(error=message).model_dump_json(), code, headers, "application/json")
    return PlainTextResponse(f"{message}\n", code, headers)


def _is_for_the_api(request: Request) -> bool:
    return bool(request.scope["path"].startswith("/api/"))


def too_large(max_upload: int) -> HTTPException:
    return HTTPException(
        413,
        f"Uncompressed, the plan and its source are larger than the {max_upload:,} bytes that this daemon "
        "takes. Raise `max_upload` in its config.",
    )


def explain_errors(app: FastAPI) -> None:
    @app.exception_handler(UserError)
    async def refused(request: Request, error: UserError) -> Response:
        code = next((code for kind, code in STATUS_CODES.items() if isinstance(error, kind)), 422)
        headers = {"Retry-After": "1"} if isinstance(error, NotReadyError) else None
        return refusal(request, code, str(error), headers)

    @app.exception_handler(HistoryWantedError)
    async def asks(request: Request, error: HistoryWantedError) -> Response:
        return Response(error.refusal.model_dump_json(), HISTORY_WANTED, media_type="application/json")

    @app.exception_handler(RoutingError)
    async def not_routed(request: Request, error: RoutingError) -> Response:
        if error.status_code in (404, 405) and request.method == "GET" and not _is_for_the_api(request):
            return no_such_page(request)
        message = NO_ROUTE if error.status_code == 404 else error.detail
        return refusal(request, error.status_code, message, error.headers)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        problems = dict.fromkeys(map(_problem, error.errors()[:MAX_PROBLEMS]))
        return refusal(request, 422, f"The request is not valid: {'; '.join(problems)}.")


def _problem(error: ErrorDetails) -> str:
    """Made only of the API's own words: what was sent may be a plan, posted to the wrong route."""
    place, *path = error["loc"]
    if error["type"] == "extra_forbidden":
        return f"the {place} has a key that {API}/openapi.json does not list"
    if error["type"] == "json_invalid" or not path:
        return "expected a JSON object, with Content-Type: application/json"
    message = error["msg"].removeprefix("Value error, ").replace("Input should be", "expected")
    return f"{path[0]}: {message}"
