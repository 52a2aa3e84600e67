"""The stretch of local days that a report is about."""

import datetime
from dataclasses import dataclass

from supervisor.text.errors import UserError

DAY = datetime.timedelta(days=1)
USUAL_DAYS = 90


@dataclass(frozen=True)
class Period:
    first: datetime.date
    last: datetime.date

    @classmethod
    def chosen(cls, month: str | None, since: str | None, today: datetime.date) -> "Period":
        if month and since:
            raise UserError("Give --month or --since, not both.")
        try:
            first = datetime.datetime.strptime(month or since or "", "%Y-%m" if month else "%Y-%m-%d").date()
        except ValueError:
            if not (month or since):
                return cls(today - (USUAL_DAYS - 1) * DAY, today)
            form = f"--month {today:%Y-%m}" if month else f"--since {today}"
            raise UserError(f"`{month or since}` is no date. Write it like this: {form}") from None
        if not 1970 < first.year < 9999 or (since and first > today):
            raise UserError(f"`{month or since}` is out of range. Give a date from 1971 to today.")
        return cls.month_of(first) if month else cls(first, today)

    @classmethod
    def month_of(cls, day: datetime.date) -> "Period":
        first = day.replace(day=1)
        return cls(first, (first + 31 * DAY).replace(day=1) - DAY)

    @classmethod
    def month_before(cls, day: datetime.date) -> "Period":
        return cls.month_of(day.replace(day=1) - DAY)

    @property
    def month(self) -> str:
        return f"{self.first:%Y-%m}"

    @property
    def times(self) -> tuple[float, float]:
        midnight = datetime.time()
        start, end = (datetime.datetime.combine(day, midnight) for day in (self.first, self.last + DAY))
        return start.timestamp(), end.timestamp()

    def __str__(self) -> str:
        return f"{self.first:%B %Y}" if self == self.month_of(self.first) else f"{self.first} to {self.last}"
