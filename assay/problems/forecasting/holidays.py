"""A country's public holidays as regressors."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from assay.arrays import Array, Floats
from assay.errors import UsageError, suggest
from assay.problems.series.calendar import DAY, Calendar

MOST_NAMED = 20


@dataclass(frozen=True)
class Holidays:
    place: str
    names: tuple[str, ...] = ()
    """Those with an effect of their own, beside the one that all share."""

    @classmethod
    def of(cls, place: str, calendar: Calendar, times: Array) -> "Holidays":
        if not calendar.dated:
            raise UsageError("holidays needs dates. Name a column of them with --time.")
        names = cls(place).days(times).value_counts().index[:MOST_NAMED]
        return cls(place, tuple(sorted(names)) if calendar.unit == "nanosecond" else ())

    def days(self, times: Array) -> pd.Series:
        """The name of each holiday in the years of `times`, by date."""
        import holidays

        country, _, region = self.place.upper().partition("-")
        supported = holidays.list_supported_countries()
        if country not in supported:
            raise UsageError(
                f"holidays: there is no country {country!r}. Give an ISO code, such as US or DE."
            )
        if region and region not in supported[country]:
            choices = suggest(region, supported[country])
            raise UsageError(f"holidays: {country} has no region {region!r}. {choices}")
        years = range(pd.Timestamp(times.min()).year, pd.Timestamp(times.max()).year + 2)
        # With no language given, the names would follow the machine's locale.
        found = holidays.country_holidays(country, region or None, years, language="en_US")
        return pd.Series(list(found.values()), pd.DatetimeIndex(list(found)), object).sort_index()

    def regressors(self, times: Array, calendar: Calendar) -> Floats:
        """For each of `times`, the holidays within its step; for days, also the eve and morrow."""
        days, starts = self.days(times), times.astype("datetime64[D]")
        length = max(1, calendar.step // DAY)
        if calendar.unit == "month":
            starts, length = (
                times.astype("datetime64[M]").astype("datetime64[D]"),
                30 * calendar.step,
            )

        def within(dates: pd.Index, offset: int = 0) -> Array:
            edges = np.searchsorted(
                np.asarray(dates, "M8[D]"), [starts + offset, starts + offset + length]
            )
            return np.asarray(edges[1] - edges[0])

        columns = [within(days.index), *(within(days.index[days == name]) for name in self.names)]
        if calendar.unit == "nanosecond":
            columns += [within(days.index, length), within(days.index, -length)]
        return np.column_stack(columns).astype(np.float32)
