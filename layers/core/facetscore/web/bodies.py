"""The conversation in a request's body."""

import io
import json
from itertools import islice

from facetscore.conversations.limits import too_deep
from facetscore.conversations.model import Conversation
from facetscore.conversations.reader import ReadOptions, parse_conversation, read_stream
from facetscore.errors import InputError
from facetscore.settings import Settings
from facetscore.web.resolver import Resolver


def sent_conversation(app: Resolver, settings: Settings) -> Conversation:
    """JSON, unless it is labelled as text or as a file, which may be in any format that we read."""
    options = ReadOptions.parse(settings.speakers, settings.columns)
    if app.current_event.headers.get("content-type", "").startswith(("text/", "application/octet-stream")):
        first, *others = islice(read_stream(io.BytesIO(app.body), "body", options), 2)
        if isinstance(first, Conversation) and not others:
            return first
        problems = [str(item) for item in (first, *others) if not isinstance(item, Conversation)]
        raise InputError(problems[0] if problems else "body: holds several conversations; give one at a time")
    try:
        data = json.loads(app.body.decode("utf-8-sig"))
    except ValueError as error:
        raise InputError(f"body: not JSON ({error})") from None
    except RecursionError:
        raise too_deep() from None
    return parse_conversation(data, "body", options)
