"""Errors become statuses here, and all have one shape: `{"error": {"code", "message"}}`."""

import json
from http import HTTPStatus

from aws_lambda_powertools import Logger
from aws_lambda_powertools.event_handler import Response, content_types
from aws_lambda_powertools.event_handler.exceptions import ServiceError

from facetscore.errors import InputError, JudgeError, LimitError, NotFoundError
from facetscore.pipeline.logs import describe

_STATUSES = {LimitError: 413, InputError: 400, NotFoundError: 404, JudgeError: 503}

logger = Logger(service="facetscore")


def error_response(error: Exception) -> Response[str]:
    if isinstance(error, ServiceError):
        status, message = error.status_code, str(error.msg)
    elif known := [status for kind, status in _STATUSES.items() if isinstance(error, kind)]:
        status, message = known[0], str(error)
    else:
        logger.error("request failed", extra={"error": describe(error)})
        status, message = 500, "something went wrong on our side; it is safe to send this again"
    body = {"error": {"code": HTTPStatus(status).name.lower(), "message": message}}
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    return Response(status, content_types.APPLICATION_JSON, json.dumps(body), headers)
