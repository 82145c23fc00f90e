"""Timestamps, however they are written."""

from datetime import UTC, datetime

from dateutil import parser


def moment(value: object) -> datetime | None:
    """The time that a value states. None if it states none, or could be either of two days."""
    month_first, day_first = readings(value)
    return month_first if month_first == day_first else None


def readings(value: object) -> tuple[datetime | None, datetime | None]:
    """A time read month first, and day first. They differ only for a date such as 03/09/2026."""
    if not isinstance(value, str | int | float | datetime) or not 0 < len(text := str(value).strip()) < 64:
        return None, None
    try:
        time = (
            _since_1970(float(text))
            if text.replace(".", "", 1).isdigit()
            else _utc(datetime.fromisoformat(text))
        )
    except (ValueError, OverflowError):
        return _spelled(text, dayfirst=False), _spelled(text, dayfirst=not text[:4].isdigit())
    return time, time


def _since_1970(number: float) -> datetime | None:
    if number < 1e8:  # An offset or a counter.
        return None
    while number > 1e11:  # Milli-, micro- or nanoseconds.
        number /= 1000
    return datetime.fromtimestamp(number, UTC)


def _spelled(text: str, dayfirst: bool) -> datetime | None:
    try:
        time = parser.parse(text, default=datetime.min, dayfirst=dayfirst, tzinfos=lambda _, offset: offset)
        return _utc(time) if time.year > 1 else None
    except (ValueError, ArithmeticError):
        return None


def _utc(time: datetime) -> datetime:
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
