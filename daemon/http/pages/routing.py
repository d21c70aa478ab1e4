"""What the routes of all pages share: their parameters, and how they refuse."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any, get_origin

from fastapi import Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from fastapi.routing import APIRoute
from pydantic import Field
from pydantic_core import ErrorDetails

from tfwatch.config.errors import UserError
from tfwatch.daemon.http.pages.rendering import Links, problem
from tfwatch.storage.database import StorageError
from tfwatch.watch.errors import ForbiddenError, NotFoundError

MAX_FILTER_LENGTH = 1000
MAX_REPEATS = 20
NO_SUCH_PAGE = "There is no such page. Check that the link was copied whole."

Page = Annotated[int, Query(ge=1)]
Typed = Annotated[str, Query(max_length=MAX_FILTER_LENGTH)]
Several = Annotated[
    tuple[Annotated[str, Field(max_length=MAX_FILTER_LENGTH)], ...], Query(max_length=MAX_REPEATS)
]


class PageRoute(APIRoute):
    """Answers a refusal with a page, where the API would answer with JSON."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()
        single = [
            parameter.alias
            for parameter in self.dependant.query_params
            if get_origin(parameter.field_info.annotation) not in (list, tuple)
        ]

        async def explained(request: Request) -> Response:
            if _ends_in_slash(request):  # A workspace's name would take it in.
                return no_such_page(request)
            for name in single:  # FastAPI would take the last, and drop the others unseen.
                if len(set(request.query_params.getlist(name))) > 1:
                    return _wrong_link(request, name, "Give it only once")
            try:
                return await handle(request)
            except NotFoundError as error:
                return problem(request, 404, "Not found", str(error))
            except StorageError as error:
                return problem(request, 503, "The history cannot be read", str(error))
            except ForbiddenError as error:
                return problem(request, 403, "Not allowed", str(error))
            except UserError as error:
                return problem(request, 409, "Nothing was done", str(error))
            except RequestValidationError as error:
                return _invalid(request, error.errors()[0])

        return explained


def no_such_page(request: Request) -> Response:
    """For an address that is no page's. With a slash at its end, it may be one without."""
    if not _ends_in_slash(request):
        return problem(request, 404, "Not found", NO_SUCH_PAGE)
    links, query = Links(request), request.scope["query_string"].decode("latin-1")
    return RedirectResponse(links.home + links.path.strip("/") + (query and f"?{query}"))


def _ends_in_slash(request: Request) -> bool:
    return Links(request).path.endswith("/")


def _invalid(request: Request, fault: ErrorDetails) -> Response:
    place, name, *_ = map(str, fault["loc"])
    if place == "path":
        return no_such_page(request)
    if place == "body":
        return problem(request, 400, "Nothing was done", f"`{name}`: {fault['msg']}.")
    if fault["type"] == "too_long":
        return _wrong_link(request, name, f"Give it {MAX_REPEATS} times at most")
    return _wrong_link(request, name, fault["msg"].removeprefix("Value error, "))


def _wrong_link(request: Request, parameter: str, fault: str) -> Response:
    return problem(request, 400, "This link is not right", f"`{parameter}`: {fault}.")
