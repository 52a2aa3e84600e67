"""The stretch of local days that a report is about."""

import datetime
import re
import time
from dataclasses import dataclass

from supervisor.text.errors import UserError

SECONDS_PER_DAY = 86400

_ONE_DAY = datetime.timedelta(days=1)
_DEFAULT_DAYS = 90
# In these years, every day has a timestamp in every time zone.
_VALID_YEARS = range(1971, 9999)
_LENGTH = re.compile(r"(?P<number>[0-9]{1,9}) ?(?P<unit>d|w|days?|weeks?)")
_DAYS_IN = {"d": 1, "w": 7}


@dataclass(frozen=True)
class Period:
    """The days from `first` to `last`, both included."""

    first: datetime.date
    last: datetime.date

    @classmethod
    def chosen(cls, month: str | None, since: str | None, today: datetime.date) -> "Period":
        """Return the period that the options `--month` and `--since` ask for. With neither, it is the last 90 days."""
        if month and since:
            raise UserError("Give --month or --since, not both.")
        if month:
            return cls.month_of(_parse_date(month, "%Y-%m", example=f"--month {today:%Y-%m}"))
        if since is not None:
            return cls(_first_day(since, today), today)
        return cls(today - (_DEFAULT_DAYS - 1) * _ONE_DAY, today)

    @classmethod
    def month_of(cls, day: datetime.date) -> "Period":
        first = day.replace(day=1)
        first_of_next_month = (first + 31 * _ONE_DAY).replace(day=1)
        return cls(first, first_of_next_month - _ONE_DAY)

    @classmethod
    def month_before(cls, day: datetime.date) -> "Period":
        return cls.month_of(day.replace(day=1) - _ONE_DAY)

    @property
    def month(self) -> str:
        """The month in which it begins, as YYYY-MM."""
        return f"{self.first:%Y-%m}"

    @property
    def times(self) -> tuple[float, float]:
        """The timestamps of the midnights at which it begins and ends."""
        return start_of_day(self.first), start_of_day(self.last + _ONE_DAY)

    @property
    def options(self) -> list[str]:
        """The words with which a command asks for it. Any period but a month ends today."""
        if self == self.chosen(month=None, since=None, today=datetime.date.today()):
            return []
        if self == self.month_of(self.first):
            return ["--month", self.month]
        return ["--since", self.first.isoformat()]

    def __str__(self) -> str:
        if self == self.month_of(self.first):
            return f"{self.first:%B %Y}"
        return f"{self.first} to {self.last}"


def start_of(since: str | None, today: datetime.date) -> float:
    """Return the timestamp at which the period of `--since` begins. Without that option, it is all time."""
    if since is None:
        return 0
    return start_of_day(_first_day(since, today))


def start_of_day(day: datetime.date) -> float:
    """Return the timestamp of the local midnight with which a day begins."""
    return datetime.datetime.combine(day, datetime.time()).timestamp()


def local_day(timestamp: float) -> str:
    """Return the local date as YYYY-MM-DD."""
    return time.strftime("%Y-%m-%d", time.localtime(timestamp))


def time_of_day(timestamp: float) -> str:
    """Return the local time as HH:MM:SS."""
    return time.strftime("%H:%M:%S", time.localtime(timestamp))


def time_beside(timestamp: float, other: float) -> str:
    """Return a time of day, with its date where that is not the date of the other time."""
    if local_day(timestamp) == local_day(other):
        return time_of_day(timestamp)
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(timestamp))


def _first_day(since: str, today: datetime.date) -> datetime.date:
    """`since` is a date, or a number of days or weeks of which the last day is today."""
    length = _LENGTH.fullmatch(since.strip().lower())
    if length is None:
        first = _parse_date(since, "%Y-%m-%d", example=f"--since 7d, --since 2w or --since {today}")
        if first > today:
            raise _out_of_range(since)
        return first
    days = int(length["number"]) * _DAYS_IN[length["unit"][0]]
    if days == 0:
        raise UserError(f"`{since}` is no time at all. `--since 1d` is today.")
    if days > (today - datetime.date(_VALID_YEARS.start, 1, 1)).days:
        raise _out_of_range(since)
    return today - (days - 1) * _ONE_DAY


def _parse_date(text: str, date_format: str, example: str) -> datetime.date:
    try:
        day = datetime.datetime.strptime(text.strip(), date_format).date()
    except ValueError:
        raise UserError(f"`{text}` is no date. Write it like this: {example}") from None
    if day.year not in _VALID_YEARS:
        raise _out_of_range(text)
    return day


def _out_of_range(text: str) -> UserError:
    return UserError(f"`{text}` is out of range. Give a date from 1971 to today.")
