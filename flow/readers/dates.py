"""Dates and times in their usual spellings, as days since 1 January 1970."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from itertools import filterfalse

from codonmesh.flow.readers.options import DATE_ORDERS
from codonmesh.model.errors import InputError

_DAY_SECONDS = 86_400
_LONGEST = 64
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]|$)|\d{8}T")
# C's ctime puts the year after the time, and web servers put a colon between them.
_YEAR_LAST = re.compile(r"^(.*?) (\d\d:\d\d:\d\d)(?: [A-Z]{3,4})? (\d{4})$")
_TIME = re.compile(
    r"(?:^|[T ,]+|(?<=/\d{4}):)(\d{1,6}):([0-5]\d)(?::([0-6]\d(?:[.,]\d+)?))? ?(?:([ap])\.?m\.?)?"
    r" ?(?:Z|[A-Z]{2,3}T|UTC|([+-])(\d\d):?(\d\d)?)?$",
    re.IGNORECASE,
)
_WEEKDAY_OR_ORDINAL = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th)\b")
# Two-digit years need slashes, or two digits in each part, or 1.2.10 would be a date.
_DIGITS_ONLY = re.compile(
    r"\d\d?([./-]) ?\d\d?\1 ?\d{4}|\d\d?/\d\d?/\d\d|\d\d([.-])\d\d\2\d\d"
    r"|\d{4}([./-])\d\d?\3\d\d?|\d{4}[/-]\d\d|\d\d?/\d{4}"
)
_MONTH = re.compile("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec")
_FORMATS = ["%Y %m %d", "%Y %m", "%m %Y"] + [
    each.replace("%b", month)
    for month in ("%b", "%B")
    for each in ("%d %b %Y", "%b %d %Y", "%d %b %y", "%b %d %y", "%Y %b %d", "%b %Y", "%b %y")
]
_ORDERED_FORMATS = {
    "day-first": ("%d %m %Y", "%d %m %y"),
    "month-first": ("%m %d %Y", "%m %d %y"),
    "year-first": ("%y %m %d",),
}
_THREE_PAIRS = re.compile(r"\s*(\d\d)[./-]\d\d[./-](\d\d)\b")


def days(cell: str, order: str) -> float | None:
    """The date or time in a cell, or None. `order` says how to read 01/02/2024."""
    text = cell.strip()
    if not 0 < len(text) <= _LONGEST:
        return None
    if _ISO.match(text):
        with suppress(ValueError):
            return _days_since_1970(datetime.fromisoformat(text))
    if text[0] == "-" and text[1:2].isdecimal() and _TIME.match(text[1:]):
        return -(days(text[1:], order) or 0.0)
    text = _YEAR_LAST.sub(r"\1 \3 \2", text)
    time = _TIME.search(text)
    date = text[: time.start()] if time else text
    whole = _date(date.lower(), order) if date else 0.0
    if whole is None or time is None:
        return whole
    hour, minute, second, half, sign, zone_hour, zone_minute = time.groups(default="")
    hours = int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour)
    zone = int(f"{sign}1") * (60 * int(zone_hour or 0) + int(zone_minute or 0))
    seconds = 60 * (60 * hours + int(minute) - zone) + float(second.replace(",", ".") or 0)
    return (whole * _DAY_SECONDS + seconds) / _DAY_SECONDS


@lru_cache(maxsize=1 << 16)
def _date(text: str, order: str) -> float | None:
    if not (_DIGITS_ONLY.fullmatch(text) or _MONTH.search(text)):
        return None
    parts = re.findall(r"\d+|[^\W\d]+", _WEEKDAY_OR_ORDINAL.sub("", text))
    spaced = " ".join(parts).replace("sept ", "sep ")
    if len(parts) in (2, 3):
        for form in (*_FORMATS, *_ORDERED_FORMATS[order]):
            with suppress(ValueError):
                return _days_since_1970(datetime.strptime(spaced, form))
    return None


def _days_since_1970(moment: datetime) -> float:
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / _DAY_SECONDS


def is_date(cell: str) -> bool:
    return any(days(cell, order) is not None for order in DATE_ORDERS)


def _may_begin_with_years(cells: Collection[str]) -> bool:
    """Whether dates such as 23-05-28 all read that way, and vary far more in their last part."""
    pairs = list(filter(None, map(_THREE_PAIRS.match, cells)))
    firsts, lasts = ({pair[part] for pair in pairs} for part in (1, 2))
    return 2 * len(firsts) < len(lasts) and all(days(p[0], "year-first") is not None for p in pairs)


def date_order(columns: Mapping[str, Collection[str]], usual: str) -> str:
    """Whether the dates in these named columns are day-first or month-first.

    A day above 12 shows it. Failing that it is `usual`. If that is empty, dates with full stops
    are day-first by custom.
    """
    if usual == "year-first":
        return usual
    doubt = None
    for title, cells in columns.items():
        if not usual and _may_begin_with_years(cells):
            raise InputError(
                f"{title}: {next(filter(_THREE_PAIRS.match, cells))!r} may have the year first or "
                'last; give `dates="year-first"`, `dates="day-first"` or `dates="month-first"`'
            )
        for cell in filterfalse(_ISO.match, cells):
            by_day, by_month = (days(cell, order) for order in DATE_ORDERS[:2])
            if (by_day is None) != (by_month is None):
                return DATE_ORDERS[by_day is None]
            if by_day != by_month:
                doubt = doubt or (title, cell.strip())
    if doubt is None:
        return usual
    title, cell = doubt
    if usual or "." in cell[:3]:
        return usual or DATE_ORDERS[0]
    raise InputError(
        f"{title}: {cell!r} may have the day or the month first; "
        'give `dates="day-first"` or `dates="month-first"`'
    )
