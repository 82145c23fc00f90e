"""The webhook, the rest of the HTTP API, and the pages."""

from functools import cache
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from facetscore.aws.wiring import from_environment
from facetscore.web.app import build_app

pipeline = cache(from_environment)


app = cache(lambda: build_app(pipeline()))


def handler(event: dict[str, Any], context: LambdaContext) -> Any:
    return app().resolve(event, context)
