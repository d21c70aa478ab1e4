"""What the routes of all pages share: their parameters, and how they refuse."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from fastapi import Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute

from tfwatch.daemon.http.pages.rendering import problem
from tfwatch.storage.database import StorageError
from tfwatch.watch.errors import NotFoundError

MAX_FILTER_LENGTH = 1000
NO_SUCH_PAGE = "There is no such page. Check that the link was copied whole."

Page = Annotated[int, Query(ge=1)]
Typed = Annotated[str, Query(max_length=MAX_FILTER_LENGTH)]


class PageRoute(APIRoute):
    """Answers a refusal with a page, where the API would answer with JSON."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def explained(request: Request) -> Response:
            try:
                return await handle(request)
            except NotFoundError as error:
                return problem(request, 404, "Not found", str(error))
            except StorageError as error:
                return problem(request, 503, "The history cannot be read", str(error))
            except RequestValidationError as error:
                fault = error.errors()[0]
                if fault["loc"][0] == "path":
                    return problem(request, 404, "Not found", NO_SUCH_PAGE)
                return problem(
                    request, 400, "This link is not right", f"`{fault['loc'][1]}`: {fault['msg']}."
                )

        return explained
