"""Submitting a conversation, following it, and deleting it."""

import json
from typing import Any

from aws_lambda_powertools.event_handler import APIGatewayHttpResolver, Response, content_types

from facetscore.conversations.limits import too_deep
from facetscore.conversations.reader import ReadOptions, parse_conversation
from facetscore.errors import InputError
from facetscore.pipeline.context import Pipeline
from facetscore.pipeline.conversations import checked_key, get_head
from facetscore.pipeline.erasure import delete
from facetscore.pipeline.intake import WEBHOOK, submit


def add_routes(app: APIGatewayHttpResolver, pipeline: Pipeline) -> None:
    @app.post("/conversations")
    def submit_conversation() -> Response[dict[str, Any]]:
        event, settings = app.current_event, pipeline.services.settings
        try:
            data = json.loads((event.decoded_body or "").removeprefix("\ufeff"))
        except ValueError as error:
            raise InputError(f"body: not JSON ({error})") from None
        except RecursionError:
            raise too_deep() from None
        conversation = parse_conversation(
            data, "body", ReadOptions.parse(settings.speakers, settings.columns)
        )
        head = submit(pipeline, conversation, event.query_string_parameters.get("source") or WEBHOOK)
        if head is None:
            return Response(200, content_types.APPLICATION_JSON, {"id": conversation.id, "status": "skipped"})
        origin = f"{event.headers.get('x-forwarded-proto', 'https')}://{event.request_context.domain_name}"
        url = f"{origin}{event.raw_path.rstrip('/')}/{head.key}"
        body = head.model_dump(include={"key", "id", "version", "status"}) | {"status_url": url}
        return Response(202, content_types.APPLICATION_JSON, body, {"Location": url})

    @app.get("/conversations/<key>")
    def conversation_status(key: str) -> dict[str, Any]:
        return get_head(pipeline.store, key).summary().model_dump()

    @app.delete("/conversations/<key>")
    def delete_conversation(key: str) -> dict[str, Any]:
        also_uploads = app.current_event.query_string_parameters.get("uploads") == "true"
        kept = delete(pipeline.store, checked_key(key), shared_uploads=also_uploads)
        holders = [upload.file.model_dump(include={"key", "version"}) for upload in kept]
        return {"key": key, "status": "deleted", "still_in_uploads": holders}
