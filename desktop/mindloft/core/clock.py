"""Between timestamps and the wall clock. On Windows, ``datetime``'s own ways fail before 1970."""

from datetime import UTC, datetime, timedelta, tzinfo

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SAFE_FROM = datetime(1970, 1, 3)
"""In every zone."""


def local_time(timestamp: float, zone: tzinfo | None = None) -> datetime:
    """With no zone attached. It is the computer's own, unless one is given."""
    if timestamp >= (_SAFE_FROM.replace(tzinfo=UTC) - _EPOCH).total_seconds():
        return datetime.fromtimestamp(timestamp, zone).replace(tzinfo=None)
    return (_EPOCH + timedelta(seconds=timestamp)).astimezone(zone or _own_zone()).replace(tzinfo=None)


def timestamp_of(wall: datetime, zone: tzinfo | None = None) -> float:
    is_early = wall.replace(tzinfo=None) < _SAFE_FROM
    return wall.replace(tzinfo=zone or (_own_zone() if is_early else None)).timestamp()


def utc_time(timestamp: float) -> datetime:
    return local_time(timestamp, UTC).replace(tzinfo=UTC)


def local_iso(timestamp: float) -> str:
    """To the second, with the zone's offset."""
    moment = utc_time(timestamp)
    zone = _own_zone() if moment.replace(tzinfo=None) < _SAFE_FROM else None
    return moment.astimezone(zone).isoformat(timespec="seconds")


def _own_zone() -> tzinfo:
    import tzlocal

    return tzlocal.reload_localzone()  # The laptop may have travelled.
