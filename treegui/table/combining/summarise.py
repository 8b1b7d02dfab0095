"""Summarising a table of details for each of our rows."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from treegui.base.arrays import Array, Floats, Integers, Mask
from treegui.base.errors import TreeguiError
from treegui.base.memory import require_memory
from treegui.base.progress import Progress
from treegui.base.words import count, listing
from treegui.table.categories import categories_of
from treegui.table.combining.keys import NONE, Matched, matched, moments, moments_in_utc
from treegui.table.combining.look_up import take_or_blank
from treegui.table.combining.spans import Spans, Tally
from treegui.table.combining.step import Added, CombiningStep
from treegui.table.inference.frames import as_kind
from treegui.table.kinds import as_floats, kind_of
from treegui.table.notation import ColumnStyle, attach_styles, style_of, styles_of
from treegui.table.sources.repeats import overlaps
from treegui.table.units import CLOCK_UNITS, DURATION
from treegui.table.zones import MOMENT

_MONTH, _DAY, _INSTANT = np.timedelta64(1, "M"), np.timedelta64(1, "D"), np.timedelta64(1, "us")
_SAMPLE_DETAILS = 20_000  # Enough to find the commonest time of day.
_BUSY_MONTH = 30  # Details. Beside so many, a month does not have none by chance.
_BYTES_FOR_A_DETAIL = 80
_EARLIEST_DAY_NUMBER = 10_000  # 1927, in a spreadsheet. Lower numbers are years or counts.
_DIGITS_KEPT, _MOST_EXACT_POWER = 14, 22  # A float has 15 digits, and holds 10**22 exactly.


class Statistic(StrEnum):
    """Projects store these words, and the columns' names begin with them."""

    COUNT = "count"
    SUM = "sum of"
    AVERAGE = "average of"
    LEAST = "least of"
    MOST = "most of"
    DISTINCT = "distinct values of"
    COMMONEST = "commonest"
    DAYS_SINCE = "days since last"


OF_NUMBERS = (Statistic.SUM, Statistic.AVERAGE, Statistic.LEAST, Statistic.MOST)
OF_CATEGORIES = (Statistic.DISTINCT, Statistic.COMMONEST)


class Figure(NamedTuple):
    statistic: Statistic
    column: str | None = None  # Of the details. The count has none.

    @property
    def name(self) -> str:
        return f"{self.statistic} {self.column or ''}".strip()


@dataclass(frozen=True, kw_only=True)
class Summarise(CombiningStep):
    """With `dated`, only details strictly before our column `before`, or else before the one `date`, are counted."""

    kind, title_template = "summarise", "Summarise {table}"

    figures: dict[str, Figure]  # By the name of the added column.
    dated: str | None = None
    before: str | None = None
    date: str | None = None  # In ISO form.

    def __post_init__(self) -> None:  # JSON gives lists and plain words.
        figures = {name: Figure(Statistic(statistic), column) for name, (statistic, column) in self.figures.items()}
        object.__setattr__(self, "figures", figures)

    @property
    def names(self) -> list[str]:
        return list(self.figures)

    @property
    def ours(self) -> list[str]:
        return list(dict.fromkeys([*self.on, *filter(None, [self.before])]))

    @property
    def theirs(self) -> list[str]:
        named = [*self.on.values(), self.dated, *(figure.column for figure in self.figures.values())]
        return list(dict.fromkeys(filter(None, named)))

    @property
    def description(self) -> str:
        names = listing(self.names, most=8)
        if not self.dated:
            return f"Summarised from {self.table}, by {self.key_text}: {names}."
        limit = self.before or self.date
        return f"Summarised from {self.table}, by {self.key_text}, with {self.dated} before {limit}: {names}."

    def _added(self, frame: pd.DataFrame, other: pd.DataFrame, progress: Progress) -> Added:
        require_memory(_BYTES_FOR_A_DETAIL * len(other), f"Summarising {self.table}")
        n_given = len(other)
        if self.dated and (found := overlaps(other)):  # Without a date, the same fee may be due in every month.
            other = other.take(np.delete(np.arange(n_given), np.concatenate([overlap.rows for overlap in found])))
        keys = matched(frame, other, self.on, progress)
        if len(other) and keys.n_keys and (keys.sought == NONE).all():
            raise TreeguiError(f"No row of {self.table} matches any of this table's by {self.key_text}.")
        if self.dated is None:
            ends, dates, spans = None, None, Spans.without_dates(keys)
        else:
            ends, dates, latest = self._dates(frame, _as_dates(other[self.dated]))
            spans = Spans.before(keys, ends, latest, progress)
        calculator, columns, styles = _Calculator(spans, other, ends, dates), {}, {}
        has_no_date = np.zeros(len(frame), bool) if ends is None else np.isnat(ends)
        for place, (name, figure) in enumerate(self.figures.items()):
            progress.report("Summarising", place / len(self.figures))
            column = calculator.column(figure)
            columns[name] = column.mask(has_no_date) if has_no_date.any() else column
            styles[name] = self._marked(_style_of(figure, styles_of(other).get(figure.column or "", ColumnStyle())))
            if figure.statistic is Statistic.COUNT and self.other:  # Its name stays the same whatever the files' are.
                styles[name] = replace(styles[name], label=f"count of {self.table}")
        added = pd.DataFrame(columns, copy=False)
        attach_styles(added, styles)
        return Added(added, self._notes(keys, spans, dates, int(has_no_date.sum()), n_given))

    def _dates(self, frame: pd.DataFrame, dated: pd.Series) -> tuple[Array, Array, Array]:
        """The dates of our rows, the dates of the details, and the latest moment that each detail may have."""
        dates, our_dates = moments(dated), None if self.before is None else _as_dates(frame[self.before])
        ends = (
            np.full(len(frame), np.datetime64(self.date or "NaT", "us"))
            if our_dates is None
            else moments(our_dates, like=dated)
        )
        if isinstance(dated.dtype, pd.PeriodDtype):
            return ends, dates, dated.dt.end_time.to_numpy(MOMENT)
        if style_of(dated).are_months:
            return ends, dates, (dates.astype("datetime64[M]") + _MONTH).astype(MOMENT) - _INSTANT
        if not _has_times(dates):  # A detail of the same day may have come later in it.
            return ends.astype("datetime64[D]").astype(MOMENT) if _has_times(ends) else ends, dates, dates
        is_untimed = _are_untimed(dates) if _has_times(ends) else None
        if our_dates is not None and (in_utc := moments_in_utc(our_dates, dated)):
            ends, dates = in_utc
        return ends, dates, dates if is_untimed is None else np.where(is_untimed, dates + _DAY - _INSTANT, dates)

    def _notes(self, keys: Matched, spans: Spans, dates: Array | None, n_without_date: int, n_given: int) -> list[str]:
        n_details, is_ours = len(keys.sought), keys.sought != NONE
        n_foreign = n_details - int(is_ours.sum())
        n_undated = 0 if dates is None else int((np.isnat(dates) & is_ours).sum())
        n_without = int((spans.count()[spans.of_rows] == 0).sum()) - n_without_date
        sentences = [f"{n_details - spans.n_unused:,} of {count(n_given, 'detail')} were counted."]
        if n_late := spans.n_unused - n_foreign - n_undated:
            sentences.append(f"Left out {count(n_late, 'detail')} not dated before {self.before or self.date}.")
        if n_undated:
            sentences.append(f"Left out {count(n_undated, 'detail')} with no {self.dated}.")
        if n_foreign:
            sentences.append(f"Left out {count(n_foreign, 'detail')} with no matching row.")
        if n_repeated := n_given - n_details:
            sentences.append(f"Left out {count(n_repeated, 'detail')} that came twice.")
        if n_without:
            sentences.append(f"Found no details for {count(n_without, 'row')}.")
        if dates is not None and not np.isnat(latest := np.fmax.reduce(dates, initial=np.datetime64("NaT", "us"))):
            sentences.append(f"The latest detail is dated {latest.astype('datetime64[D]')}.")
        notes = [" ".join(sentences), *keys.notes]
        if dates is not None and (months := _months_without(dates)):
            notes.append(f"No details are dated in {listing(months, 'or', most=3)}. Is a file missing?")
        if n_without_date:
            notes.append(f"{self.before!r} is blank in {count(n_without_date, 'row')}, whose figures are blank too.")
        return notes


class _Calculator:
    """What several figures of one column share is worked out once."""

    def __init__(self, spans: Spans, details: pd.DataFrame, ends: Array | None, dates: Array | None) -> None:
        self.spans, self.details, self.ends, self.dates = spans, details, ends, dates
        self.numbers, self.sums, self.tally = cache(self._numbers), cache(self._sums), cache(self._tally)

    def column(self, figure: Figure) -> pd.Series:
        if figure.statistic is Statistic.DAYS_SINCE:
            return pd.Series(self._days_since_last())
        values = self._of_spans(figure.statistic, figure.column or "")[self.spans.of_rows]
        if figure.statistic is Statistic.COMMONEST:
            return take_or_blank(self.tally(figure.column)[1], values)
        is_timed = figure.statistic in OF_NUMBERS and self.details[figure.column].dtype.kind == "m"
        return pd.Series(pd.to_timedelta(values, unit="s") if is_timed else values, copy=False)

    def _of_spans(self, statistic: Statistic, name: str) -> Array:
        spans = self.spans
        match statistic:
            case Statistic.SUM:
                return self.sums(name)
            case Statistic.AVERAGE:
                counts = spans.count(np.isnan(self.numbers(name)))
                return _without_rounding_error(self.sums(name) / np.where(counts > 0, counts, np.nan))
            case Statistic.LEAST:
                return 0.0 - spans.most(-self.numbers(name))
            case Statistic.MOST:
                return spans.most(self.numbers(name))
            case Statistic.DISTINCT:
                return spans.distinct(self.tally(name)[0])
            case Statistic.COMMONEST:
                return spans.commonest(self.tally(name)[0])
        return spans.count()

    def _numbers(self, name: str) -> Floats:
        column = self.details[name]
        if kind_of(column) != "number" and not pd.api.types.is_bool_dtype(column):
            column = as_kind(column, "number", None)
            if column.isna().all() and self.details[name].notna().any():
                raise TreeguiError(f"{name!r} holds no numbers, so it has no sum, average, least or most.")
        return as_floats(column)

    def _sums(self, name: str) -> Floats:
        return _without_rounding_error(self.spans.sum(self.numbers(name)))

    def _tally(self, name: str) -> tuple[Tally, pd.Series]:
        """With the value that each code stands for. They are in order, so that the rows' order decides no tie."""
        column = self.details[name]
        codes: Integers
        if kind_of(column) in ("number", "date"):
            codes, values = pd.factorize(column, sort=True)
            return self.spans.tally(codes), pd.Series(values)
        found = categories_of(column)
        is_ordered = bool(getattr(column.dtype, "ordered", False))
        return self.spans.tally(found.codes), pd.Series(pd.Categorical(found.labels, found.labels, is_ordered))

    def _days_since_last(self) -> Floats:
        if self.ends is None or self.dates is None:
            raise TreeguiError("The days since the last detail need the details' dates, and a date to count up to.")
        last = self.spans.most(self.dates.view(np.int64).astype(float))[self.spans.of_rows]
        return np.asarray((self.ends.view(np.int64) - last) / (_DAY / _INSTANT))


def _without_rounding_error(values: Floats) -> Floats:
    """So that 0.1 and 0.2 make 0.3, whatever the order of the details."""
    with np.errstate(divide="ignore"):
        decimals = _DIGITS_KEPT - np.ceil(np.log10(np.abs(values)))
    scales = 10.0 ** np.nan_to_num(decimals).clip(0, _MOST_EXACT_POWER)
    return np.where((decimals > 0) & (decimals <= _MOST_EXACT_POWER), np.rint(values * scales) / scales, values)


def _as_dates(column: pd.Series) -> pd.Series:
    if kind_of(column) == "date":
        return column
    dates = as_kind(column, "date", None)
    are_counts = kind_of(column) == "number" and column.max() < _EARLIEST_DAY_NUMBER
    if are_counts or (dates.isna().all() and column.notna().any()):
        raise TreeguiError(f"{column.name!r} holds no dates.")
    return dates


def _has_times(dates: Array) -> bool:
    """Whether any date has a time of day. The first rows are tried first, as they nearly always tell."""
    return any((some > some.astype("datetime64[D]")).any() for some in (dates[:200], dates))


def _are_untimed(dates: Array) -> Mask | None:
    """Among details with times, those at midnight have none if that is by far the commonest time of day."""
    sample = dates[np.random.default_rng(0).integers(0, len(dates), _SAMPLE_DETAILS)]
    counts = pd.Series(sample - sample.astype("datetime64[D]")).value_counts()
    is_midnight = counts.index == pd.Timedelta(0)
    if counts[is_midnight].sum() <= 2 * counts[~is_midnight].to_numpy().max(initial=0):
        return None
    return np.asarray(dates == dates.astype("datetime64[D]"))


def _months_without(dates: Array) -> list[str]:
    """The empty months between two busy months. Each may be a missing file, which would lower the counts."""
    days = pd.Series(dates.astype("datetime64[D]").view(np.int64)[~np.isnat(dates)]).value_counts()
    counts = days.groupby(days.index.to_numpy().astype("datetime64[D]").astype("datetime64[M]").view(np.int64)).sum()
    is_busy, months = counts.to_numpy() >= _BUSY_MONTH, counts.index.to_numpy()
    gaps = np.flatnonzero(is_busy[:-1] & is_busy[1:] & (np.diff(months) > 1))
    if len(gaps) >= len(months) / 2:  # The details come by the quarter or the year.
        return []
    return [str(np.datetime64(month, "M")) for gap in gaps for month in range(months[gap] + 1, months[gap + 1])]


def _style_of(figure: Figure, of_details: ColumnStyle) -> ColumnStyle:
    if figure.statistic is Statistic.COMMONEST:
        return replace(of_details, label=None, codes=())
    if figure.statistic is Statistic.SUM and of_details.unit in CLOCK_UNITS:
        return ColumnStyle(unit=DURATION)
    is_quotient = figure.statistic in (Statistic.AVERAGE, Statistic.DAYS_SINCE)
    return ColumnStyle(unit=of_details.unit if figure.statistic in OF_NUMBERS else None, is_quotient=is_quotient)
