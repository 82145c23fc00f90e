"""Times as text that sorts."""

from datetime import UTC, datetime, timedelta


def stamp(moment: datetime) -> str:
    """A time with no zone is taken as UTC."""
    moment = moment.astimezone(UTC) if moment.tzinfo else moment
    return moment.replace(tzinfo=None).isoformat(timespec="microseconds") + "Z"


def now(**shift: float) -> str:
    """`now(hours=-1)` is an hour ago."""
    return stamp(datetime.now(UTC) + timedelta(**shift))
