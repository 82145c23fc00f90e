"""What may be logged of an exception. Its message may quote a conversation, so that is left out."""

import traceback
from pathlib import Path


def describe(error: BaseException) -> str:
    frames = [f"{Path(f.filename).name}:{f.lineno}" for f in traceback.extract_tb(error.__traceback__)]
    response = getattr(error, "response", None)
    aws_code = f" {response.get('Error', {}).get('Code')}" if isinstance(response, dict) else ""
    return f"{type(error).__name__}{aws_code} at {' > '.join(frames)}"
