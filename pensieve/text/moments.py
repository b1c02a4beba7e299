"""Times of day. They are stored with their offset, so that the day written is the local one."""

import re
from datetime import UTC, datetime

_TIME = r"(?i)(?:^|[\sT])(\d\d?):(\d\d)(?::(\d\d)(\.\d+)?)? ?([ap]m)? ?(Z|UTC|[+-]\d\d:?\d\d)?$"


def stamp(moment: datetime) -> str:
    """Format a time for storage: ISO 8601 in local time, with its offset."""
    local = moment.astimezone().isoformat(timespec="microseconds")
    return local.replace("+00:00", "Z")


def in_utc(text: str) -> str:
    """Convert a stored time to a sortable UTC string, or "" if `text` has no time of day."""
    if ":" not in text:
        return ""
    try:
        moment = datetime.fromisoformat(text)
        # A time with no offset is not converted, so that every machine sorts it alike.
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return ""
    return moment.strftime("%Y-%m-%dT%H:%M:%S.%f")


def split_time(text: str) -> tuple[str, str]:
    """Return the text before a trailing time, and that time as `HH:MM:SS` with any offset."""
    match = re.search(_TIME, text.strip())
    if match is None:
        return text, ""
    hour, minute, second, fraction, half, zone = match.groups("")
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
    zone = "Z" if zone.upper() in ("Z", "UTC") else zone
    return text.strip()[: match.start()], f"{hours:02}:{minute}:{second or '00'}{fraction}{zone}"
