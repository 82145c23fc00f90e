"""Errors become statuses here, and all have one shape."""

import re
import sys
from http import HTTPStatus

from aws_lambda_powertools import Logger
from aws_lambda_powertools.event_handler.exceptions import ServiceError
from aws_lambda_powertools.event_handler.openapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field

from facetscore.errors import InputError, JudgeError, LimitError, NotFoundError, SetupError
from facetscore.pipeline.logs import describe

_STATUSES = {LimitError: 413, InputError: 400, NotFoundError: 404, JudgeError: 503, SetupError: 503}

logger = Logger(service="facetscore", stream=sys.stderr)


class Problem(BaseModel):
    code: str
    message: str
    field: str | None = Field(description="The part of the request that is at fault, if one is.")


class ErrorReply(BaseModel):
    error: Problem

    @classmethod
    def of(cls, status: int, message: str) -> "ErrorReply":
        """A message names its field before a colon."""
        named = re.match(r"([\w.-]+): ", message) if status < 500 else None
        code = HTTPStatus(status).name.lower()
        return cls(error=Problem(code=code, message=message, field=named[1] if named else None))


def explained(error: Exception) -> tuple[int, str]:
    """The status, and what the caller may be told."""
    if isinstance(error, ServiceError):
        return error.status_code, str(error.msg)
    if isinstance(error, RequestValidationError) and (first := error.errors()[0])["loc"][0] != "response":
        place, *path = first["loc"]
        # Past a query's field come the members of a union, and before it the name of its model.
        path = path[1:2] or path if place == "query" else path
        return 400, f"{'.'.join(map(str, path)) or place}: {first['msg']}"
    if known := [status for kind, status in _STATUSES.items() if isinstance(error, kind)]:
        return known[0], str(error)
    logger.error("request failed", extra={"error": describe(error)})
    return 500, "something went wrong on our side; it is safe to send this again"
