"""Choosing a scorecard's terms. Each must add more to χ² than its price, which grows with the search that found it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import sparse
from scipy.special import chdtri

from treegui.base.arrays import TINY, Floats, Mask
from treegui.base.progress import Progress
from treegui.learn.learners.scorecard.cards import Card, Term, values_of
from treegui.learn.learners.scorecard.factors import BinnedColumn, Factor

# Prices are in χ². Lower ones let in lines that are chance, and higher ones leave out weak lines that are real.
_PRICE = 1.5  # Of any line. It is low, as the screen has tested its column already.
_PRICE_OF_A_CLASS = 0.5  # For each class past two, as each adds a degree of freedom.
_PRICE_OF_A_REPEAT = 3.0  # Of each line on a column after the first, which the screen has not tested.
_PRICE_OF_NESTING = 12.0  # There are hundreds of pairs to choose from, and such a line is hard to read.
_PRICE_OF_A_TURN = 10.0  # Of a column whose lines go both ways, which real effects seldom do.
_PRICE_OF_CONTRADICTION = 4.0  # Of a line whose points go against the plain rate of its rows, which puzzles a reader.
# In a large table anything is significant. So prices are multiplied by the χ² that the card explains, over this.
_EXPLAINED_AT_USUAL_PRICES = 3000.0
_LEVEL = 0.02  # Of the test of the whole card. The screen alone passes a column of noise in one table of twenty.
_FORBIDDEN = 1e30  # A price that no line can pay.
_LEAST_MARKUP = 0.01  # At it, prices only break ties.
_OVERSHOOTS = (6, 4, 4)  # In each round, so many terms too many are added, and then the weakest are dropped.
_OVERSHOOTS_AMONG_CLASSES = (4, 3)  # Fewer, as each further class takes as long as the first two.
_SHORTLIST = 6  # Nested terms that are weighed exactly, which is slow.
_TOTALS_FOR_A_SHORTLIST = 4  # Of many classes, those with most errors stand for all, to save time.
_STEEP = 2.5  # An effect, in log-odds, beyond which the loss is far from quadratic.
_MOST_LOSSES = 2  # So many terms in a row may be added at a loss: enough for a pair that pays only together.


@dataclass(frozen=True)
class Limits:
    min_rows: float  # On each side of a step, and between any two lines.
    may_nest: bool
    is_classic: bool  # Then no line may contradict the plain rate of its rows.
    directions: Sequence[int]
    crossing: Sequence[int] = ()  # Columns that matter only beside another.
    barred: Collection[tuple[int, bool]] = ()  # A column, and whether its slopes or its steps.


@dataclass(frozen=True)
class Candidate:
    term: Term
    profit: float  # What it adds to χ², less what it adds to the price.


def _binning(columns: Sequence[BinnedColumn]) -> tuple[sparse.csc_array, dict[BinnedColumn, slice]]:
    """A matrix that sums values for the rows into the bins of all these columns; and where each column's bins are."""
    starts = np.cumsum([0, *(column.bins.count for column in columns)])
    bins = np.column_stack([column.row_bins for column in columns]) + starts[:-1]
    firsts = np.arange(0, bins.size + 1, len(columns))
    matrix = sparse.csc_array((np.ones(bins.size), bins.ravel(), firsts), (starts[-1], len(bins)))
    return matrix, dict(zip(columns, map(slice, starts, starts[1:]), strict=True))


class Search:
    def __init__(self, columns: Sequence[BinnedColumn], sizes: Floats, start: Card, limits: Limits, progress: Progress):
        self.columns, self.sizes, self.start, self.limits, self.progress = columns, sizes, start, limits, progress
        self.n_totals = len(start.effects)
        self.markup = 1.0  # What all prices are multiplied by.
        self._plain_errors = {column: column.totals(start.near.errors[0]) for column in columns}
        self._binning, self._bins_of = _binning(columns)

    def best_card(self, most: int) -> Card:
        """A later round may end worse, so the best is kept."""
        best = card = self.start
        overshoots = _OVERSHOOTS if self.n_totals == 1 else _OVERSHOOTS_AMONG_CLASSES
        for done, overshoot in enumerate(overshoots if most else ()):
            self.progress.report("Choosing the lines", done / len(overshoots))
            card = self._grown(card, most + overshoot)
            for _ in range(2):
                card = self._trimmed(self._adjusted(card), most)
            if self._cost(card) >= self._cost(best) - 0.01:
                break
            best = card
        return best

    def is_beyond_chance(self, card: Card, n_columns: int) -> bool:
        """Whether it gains more than the best of so many columns of noise would, after paying for its cuts."""
        return bool(self._cost(self.start) - self._cost(card) + _PRICE >= chdtri(1, _LEVEL / n_columns))

    def plainest_card(self) -> Card:
        """With the one term that adds most, at next to no price."""
        self.markup = _LEAST_MARKUP
        terms, self.markup = self.next_terms(self.start, 1), 1.0
        return self.start.with_term(terms[0]) if terms else self.start

    def next_terms(self, card: Card, count: int) -> list[Term]:
        """Those that would be added next, whether or not they pay."""
        terms: list[Term] = []
        while len(terms) < count and (found := self._best_candidate(card)):
            card, terms = card.with_term(found.term), [*terms, found.term]
        return terms

    def _cost(self, card: Card) -> float:
        return card.misfit + self._price(card)

    def _grown(self, card: Card, most: int) -> Card:
        """Two terms may pay together that do not pay alone, so a few are added at a loss."""
        losses = 0
        while len(card.terms) < most and losses < _MOST_LOSSES:
            explained = min(self.start.misfit - card.misfit, self.start.regression.weights.sum())
            self.markup = max(explained / _EXPLAINED_AT_USUAL_PRICES, 1.0)
            if (found := self._best_candidate(card)) is None:
                break
            card, losses = card.with_term(found.term), losses + 1 if found.profit < 0 else 0
        return card

    def _trimmed(self, card: Card, most: int) -> Card:
        while card.terms:
            gains, effects = card.losses()
            profits = gains - (self._price(card) - self._prices(card.terms, effects, ~np.eye(len(gains), dtype=bool)))
            if profits.min() > 0 and len(card.terms) <= most:
                break
            card = card.without(card.terms[profits.argmin()]).refitted()
        return card

    def _adjusted(self, card: Card) -> Card:
        """Each factor in turn is replaced by the best on its column."""
        for term in card.terms:
            for column in [factor.column for factor in term]:
                self.progress.check()
                place = [factor.column for factor in term].index(column)
                rest, others = card.without(term), term[:place] + term[place + 1 :]
                rivals = self._scan(rest, column, *others)
                tried = [[term, *rivals]]
                # The quadratic misjudges a steep slope, which may stand for a sharp step.
                if term[place].slope and np.abs(card.effects[:, card.n_given + card.terms.index(term)]).max() > _STEEP:
                    tried.append([rival for rival in rivals if rival[-1].slope is None])
                for found in filter(None, (self._best_of(rest, terms) for terms in tried)):
                    if found.term is not term and self._cost(trial := rest.with_term(found.term)) < self._cost(card):
                        card, term = trial, found.term
        return card

    def _best_candidate(self, card: Card) -> Candidate | None:
        self.progress.check()
        for column in self.columns:
            column.regroup(card.near.errors, card.near.curvature, card.steps_on(column))
        sums = self._binning @ self._row_terms(card)
        terms = [
            (factor,)
            for column, bins in self._bins_of.items()
            for factor in self._best_factors(card, column, sums[bins])
        ]
        return self._best_of(card, terms + (self._nested(card) if self.limits.may_nest else []))

    # Prices.

    def _price(self, card: Card) -> float:
        return float(self._prices(card.terms, card.effects[:1, card.n_given :])[0])

    def _prices(self, terms: Sequence[Term], effects: Floats, is_in: Mask | None = None) -> Floats:
        """The total price of each of some cards. Each has a row of `effects`, and a row of `is_in` for its terms."""
        is_in = np.ones(effects.shape, bool) if is_in is None else is_in
        limits, signs = self.limits, np.sign(effects) * is_in
        prices = is_in @ np.array([self._own_price(term) for term in terms])
        by_column: dict[int, list[tuple[int, int]]] = {}
        for place, term in enumerate(terms):
            for factor in term:
                by_column.setdefault(factor.column.place, []).append((place, factor.way))
        for column, members in by_column.items():
            places, ways = np.array(members).T
            alone = [place for place in places.tolist() if len(terms[place]) == 1]
            prices += _PRICE_OF_A_REPEAT * np.maximum(is_in[:, alone].sum(axis=1) - 1, 0)
            if self.n_totals == 1:  # Among several classes, a middle one rightly rises and then falls.
                moves = signs[:, places] * ways
                prices += _PRICE_OF_A_TURN * ((moves.max(axis=1) > 0) & (moves.min(axis=1) < 0))
                prices += _FORBIDDEN * ((moves * limits.directions[column]).min(axis=1) < 0)
        if self.n_totals == 1:
            plain = [self._plain_errors[one.column] @ one.by_bin * (not more) for one, *more in terms]
            price = _FORBIDDEN if limits.is_classic else _PRICE_OF_CONTRADICTION
            prices += price * (signs * plain < 0).sum(axis=1)
        return np.asarray(prices * self.markup)

    def _own_price(self, term: Term) -> float:
        price = _PRICE + _PRICE_OF_A_CLASS * max(self.n_totals - 2, 0) + _PRICE_OF_NESTING * (len(term) - 1)
        return price + sum(factor.price for factor in term)

    def _best_of(self, card: Card, terms: Sequence[Term]) -> Candidate | None:
        """The term that adds most after all the prices, by its exact gain."""
        if not (terms := list(filter(self._is_allowed, terms))):
            return None
        values = np.array([values_of(term) for term in terms])
        gains, effects = card.gains_of(values)
        is_in = np.hstack([np.ones((len(terms), len(card.terms)), bool), np.eye(len(terms), dtype=bool)])
        prices = self._prices([*card.terms, *terms], np.hstack([effects[:, :-1], np.diag(effects[:, -1])]), is_in)
        best = next((at for at in np.argsort(prices - gains, kind="stable") if self._is_new(card, values[at])), None)
        if best is None or prices[best] >= _FORBIDDEN * _LEAST_MARKUP or gains[best] <= 1e-6:
            return None
        return Candidate(terms[best], float(gains[best] - prices[best] + self._price(card)))

    def _is_new(self, card: Card, values: Floats) -> bool:
        """Whether a term and its opposite differ from every line in enough rows.

        Two lines that differ in one row would fit that row exactly, and their points would give its value away.
        """
        lines = card.regression.design[1:]
        return all(((lines != side) @ self.sizes >= self.limits.min_rows - 1e-6).all() for side in (values, 1 - values))

    def _is_allowed(self, term: Term) -> bool:
        """A nested term needs enough rows, and must differ in enough rows from each of its steps alone."""
        if any((factor.column.place, factor.slope is not None) in self.limits.barred for factor in term):
            return False
        if len(term) == 1:
            return True
        first, second = (factor.values > 0 for factor in term)
        both = self.sizes @ (first & second)
        apart = [
            self.sizes @ is_in - both
            for is_in, factor in zip((first, second), term[::-1], strict=True)
            if not factor.slope
        ]
        return bool(min(both, *apart) >= self.limits.min_rows)

    # Scanning the bins.

    def _row_terms(self, card: Card, within: Factor | None = None) -> Floats:
        """For each row, what `Card.gains` needs the sums of."""
        design, (n_totals, n_rows) = card.regression.design, card.near.errors.shape
        scale = 1.0 if within is None else within.values
        terms = np.empty((n_totals, 2 + len(design), n_rows))
        curvature = card.near.curvature * scale
        terms[:, 0], terms[:, 1] = card.near.errors * scale, curvature * scale
        np.multiply(curvature[:, None], design, out=terms[:, 2:])
        return np.ascontiguousarray(terms.reshape(-1, n_rows).T)

    def _scan(self, card: Card, column: BinnedColumn, within: Factor | None = None) -> list[Term]:
        binning, _ = _binning([column])
        factors = self._best_factors(card, column, binning @ self._row_terms(card, within), within)
        return [(factor,) if within is None else (within, factor) for factor in factors]

    def _best_factors(
        self, card: Card, column: BinnedColumn, sums: Floats, within: Factor | None = None
    ) -> list[Factor]:
        """The best step and slope that would raise the total, and that would lower it, given the sums in each bin."""
        if not column.factors:
            return []
        sums = sums.reshape(len(sums), self.n_totals, -1).transpose(1, 0, 2)
        crossed = column.table @ sums
        errors, curvature, crossed = crossed[:, :, 0], sums[:, :, 1] @ column.squares.T, crossed[:, :, 2:]
        sides = [(errors, curvature, crossed)]
        if within is not None:  # There, the opposite of a step is another term.
            whole = sums.sum(axis=1, keepdims=True)
            sides.append((whole[:, :, 0] - errors, whole[:, :, 1] - curvature, whole[:, :, 2:] - crossed))
        is_open, best = self._has_rows(card, column, within), []
        for side, totals in enumerate(sides):
            gains, effects = card.gains(*totals)
            profits = np.where(is_open, gains - column.prices * self.markup, -np.inf)
            kinds = 2 * column.is_slope + (effects[:, -1] > 0) * (self.n_totals == 1)
            for kind in range(2 if side or (within and within.slope) else 4):
                of_kind = np.where(kinds == kind, profits, -np.inf)
                if of_kind[place := int(of_kind.argmax())] > -np.inf:
                    best.append(column.factors[place].sides[side] if side else column.factors[place])
        return best

    def _has_rows(self, card: Card, column: BinnedColumn, within: Factor | None) -> Mask:
        """Whether each of the column's factors has enough rows. A step must part just one of its bands in two."""
        sizes, fewest = column.sizes, self.limits.min_rows
        if within is not None:
            sizes = column.totals(self.sizes * (within.values > 0))
        steps = card.steps_on(column) if within is None else []
        inside = column.is_in * sizes @ (bands := column.bands(steps)).T
        smaller = np.minimum(inside, bands @ sizes - inside)
        is_sound = smaller.max(axis=1) >= fewest - 1e-6
        for step in steps:  # Nor may it cross another, or a reader would meet one row in two bands.
            sides = np.array([step.by_bin, 1 - step.by_bin]) * sizes
            is_sound &= np.minimum(column.is_in @ sides.T, (1 - column.is_in) @ sides.T).min(axis=1) == 0
        may_slope = inside.sum(axis=1) >= fewest
        if within is None and (slopes := card.slopes_on(column)):
            may_slope &= column.adds_one_stretch(slopes)
        return np.asarray(np.where(column.is_slope, may_slope, is_sound))

    def _nested(self, card: Card) -> list[Term]:
        """A shortlist of pairs, of which one factor is on the card already, or halves a column that is."""
        used = [factor for term in card.terms for factor in term]
        columns = dict.fromkeys([*(one.column for one in used), *(self.columns[at] for at in self.limits.crossing)])
        halves = filter(None, (column.halves for column in columns))
        if not (known := list({one.question: one for one in [*used, *halves]}.values())):
            return []
        parents, sums = self._sums_within(card, known)
        is_slope = np.array([parent.slope is not None for parent in parents])
        places, prices = np.array([[parent.column.place, parent.price] for parent in parents]).T
        found = []
        for column, bins in self._bins_of.items():
            if not column.factors:
                continue
            errors, curvature = sums[..., bins]
            whole = curvature.sum(axis=2, keepdims=True) + TINY
            means = curvature @ column.table.T / whole
            gains = card.rough_gains(
                errors @ column.table.T - means * errors.sum(axis=2, keepdims=True),
                curvature @ column.squares.T - means**2 * whole,
            )
            profits = gains - column.prices - prices[:, None]
            profits[np.outer(is_slope, column.is_slope) | (places == column.place)[:, None]] = -np.inf
            parent, place = np.unravel_index(profits.argmax(), profits.shape)
            if (profit := profits[parent, place]) > -np.inf:
                found.append((profit, parents[parent], column.factors[place]))
        found.sort(key=lambda pair: -pair[0])
        return [pair for _, parent, factor in found[:_SHORTLIST] for pair in product(parent.sides, factor.sides)]

    def _sums_within(self, card: Card, factors: Sequence[Factor]) -> tuple[list[Factor], Floats]:
        """The factors, with the steps' opposites; and their errors and curvature, by total, factor and bin."""
        worst = np.argsort(-(card.near.errors**2).sum(axis=1), kind="stable")[:_TOTALS_FOR_A_SHORTLIST]
        values = np.array([np.ones(len(self.sizes)), *(factor.values for factor in factors)])
        terms = np.empty((2, len(worst), *values.shape))
        np.multiply(card.near.errors[worst, None], values, out=terms[0])
        np.multiply(card.near.curvature[worst, None], values**2, out=terms[1])
        sums = (self._binning @ terms.reshape(-1, len(self.sizes)).T).T.reshape(*terms.shape[:3], -1)
        steps = [place for place, factor in enumerate(factors, 1) if factor.slope is None]
        opposites = [factors[place - 1].sides[1] for place in steps]
        return [*factors, *opposites], np.concatenate([sums[:, :, 1:], sums[:, :, :1] - sums[:, :, steps]], axis=2)
