"""Multiple imputation by chained equations, as R's `mice`.

A number is imputed by predictive mean matching: it takes the value of a donor, a patient whose predicted
value is close. A category is drawn by multinomial logistic regression. Where a level is too rare or too well
predicted for that, it is matched a level at a time: this level, or a commoner one? Every result is given as
a donor, so it is a value that occurred.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack
from scipy.special import softmax

from explorer.stats.followup import Flags, Floats, Integers

DONORS = 5
"""A donor is drawn from this many nearest."""
_RIDGE = 1e-5
_DONORS_A_TERM = 3
"""With fewer donors for each term than this, an equation keeps only its strongest predictors."""
_PRIOR_PRECISION = 0.1
"""Of a log odds ratio for one standard deviation. It keeps a logistic fit finite."""
_INFORMATION_A_TERM = 0.5
"""Below this sum of p (1 - p) for each term, a logistic fit is too vague to draw from."""
_MOST_STEPS = 20
_MOST_COEFFICIENTS = 200


class Incomplete(NamedTuple):
    """A column of the imputation model, with or without gaps."""

    values: Floats
    """Numbers, or the codes of levels from 0. NaN where there is none."""
    is_category: bool
    gaps: Flags
    """The patients to impute. Any other without a value counts as average, where the column predicts."""
    predicts: bool = True
    """Whether it stands in the other columns' equations."""

    def terms(self) -> Floats:
        """Terms by patients: the number, or an indicator of each level but the commonest, rarest first."""
        known = ~np.isnan(self.values)
        if not self.is_category:
            return self.values[None]
        levels, counts = np.unique(self.values[known], return_counts=True)
        rarest_first = levels[np.argsort(counts, kind="stable")]
        return np.where(known, self.values == rarest_first[:-1, None], np.nan)


class _Equation(NamedTuple):
    """How one column is imputed."""

    column: Incomplete
    rows: Integers
    """Its terms' rows in the design."""
    donors: Flags
    recipients: Integers


def impute(
    columns: Sequence[Incomplete], outcome: Floats, m: int, iterations: int, seed: int
) -> Iterator[list[Integers]]:
    """Run `m` chains, one after another.

    Parameters
    ----------
    columns
        Each must vary among the patients who have a value.
    outcome
        Terms by patients, all known. They stand in every equation.

    Yields
    ------
    list of ndarray
        For each column, the position of the donor for each of its gaps.
    """
    outcome = outcome[np.ptp(outcome, axis=1) > 0]
    blocks = [_standardised(terms) for terms in (outcome, *(column.terms() for column in columns))]
    design = np.vstack([np.ones(outcome.shape[1]), *blocks])
    starts = 1 + np.cumsum([len(block) for block in blocks])
    equations = [
        _Equation(column, np.arange(start, stop), ~np.isnan(column.values), np.flatnonzero(column.gaps))
        for column, start, stop in zip(columns, starts, starts[1:], strict=False)
    ]
    order = [at for at in np.argsort([each.gaps.sum() for each in columns]) if columns[at].gaps.any()]
    for random in np.random.default_rng(seed).spawn(m):
        chain = _Chain(design, 1 + len(outcome), equations, random)
        found = [np.empty(0, np.intp)] * len(columns)
        # With one incomplete column, no equation changes from one round to the next.
        for at in order * (iterations if len(order) > 1 else 1):
            found[at] = chain.update(equations[at])
        yield found


def _standardised(terms: Floats) -> Floats:
    centred = terms - np.nanmean(terms, axis=1, keepdims=True)
    return np.nan_to_num(centred / np.nanstd(terms, axis=1, keepdims=True))


class _Chain:
    """One imputation in the making.

    A column predicts others only once it has been filled. So the first round is already a proper draw, and
    two columns that say the same thing cannot hold each other at arbitrary starting values.
    """

    def __init__(
        self, design: Floats, always: int, equations: Sequence[_Equation], random: np.random.Generator
    ) -> None:
        self._x, self._always, self._random = design.T.copy(), always, random
        self._products = design @ design.T
        self._log_odds_ratios = np.zeros(self._products.shape)
        """For each level's row, the last fit, from which the next starts."""
        self._predicts = np.arange(len(design)) < always
        for each in equations:
            self._predicts[each.rows] = each.column.predicts and not len(each.recipients)

    def update(self, equation: _Equation) -> Integers:
        """Draw a column's gaps afresh, given all the others. Returns their donors."""
        x, rows, recipients = self._x, equation.rows, equation.recipients
        self._predicts[rows] = False
        pool, others = np.flatnonzero(equation.donors), x[~equation.donors]
        products = self._products - others.T @ others
        donors = self._draw_levels(rows, products, pool, recipients) if equation.column.is_category else None
        if donors is None:
            donors = self._match_in_turn(rows, products, pool, recipients)
        filled = x[recipients]
        before = filled[:, rows].T @ filled
        filled[:, rows] = x[donors[:, None], rows]
        x[recipients] = filled
        self._products[rows] += filled[:, rows].T @ filled - before
        self._products[:, rows] = self._products[rows].T
        self._predicts[rows] = equation.column.predicts
        return donors

    def _draw_levels(
        self, rows: Integers, products: Floats, pool: Integers, recipients: Integers
    ) -> Integers | None:
        """From a draw of a multinomial regression's coefficients. None if that fit would be too vague."""
        used = self._predictors(rows[0], products, len(pool))
        known, own = self._x[pool], np.ix_(rows, used)
        levels, start = known[:, rows].T > 0, self._log_odds_ratios[own]
        fit = _multinomial(known.T[used], levels, start) if start.size <= _MOST_COEFFICIENTS else None
        self._log_odds_ratios[rows] = 0
        if fit is None:
            return None
        beta, root = fit
        self._log_odds_ratios[own] = beta
        beta = beta + lapack.dtrtrs(root, self._random.standard_normal(beta.size))[0].reshape(beta.shape)
        chances = _chances(beta, self._x[recipients].T[used])
        level = (self._random.random(len(recipients)) > chances.cumsum(axis=0)).sum(axis=0)
        return pool[np.append(levels.argmax(axis=1), levels.any(axis=0).argmin())[level]]

    def _match_in_turn(
        self, rows: Integers, products: Floats, pool: Integers, recipients: Integers
    ) -> Integers:
        """A number has one row. A category's recipients keep a level, or go on to the commoner ones."""
        x, donors, undecided = self._x, np.empty(len(recipients), np.intp), np.arange(len(recipients))
        for row in rows:
            donors[undecided] = self._match(row, products, pool, recipients[undecided])
            if row != rows[-1]:
                undecided, has_level = undecided[x[donors[undecided], row] < 0], x[pool, row] > 0
                decided = x[pool[has_level]]
                pool, products = pool[~has_level], products - decided.T @ decided
        return donors

    def _match(self, row: int, products: Floats, pool: Integers, recipients: Integers) -> Integers:
        """Donors are predicted by the least-squares fit, and recipients by a draw from its posterior."""
        used = self._predictors(row, products, len(pool))
        own = products[used][:, used] + _RIDGE * len(pool) * np.eye(len(used))
        root = lapack.dpotrf(own)[0]
        projected = lapack.dtrtrs(root, products[used, row], trans=1)[0]
        unexplained = max(products[row, row] - projected @ projected, 0)
        sigma = np.sqrt(unexplained / self._random.chisquare(max(len(pool) - len(used), 1)))
        noise = sigma * self._random.standard_normal(len(used))
        weights = np.zeros((len(products), 2))
        weights[used] = lapack.dtrtrs(root, np.array([projected, projected + noise]).T)[0]
        fitted, drawn = (self._x @ weights).T
        return pool[nearest_donors(fitted[pool].round(10), drawn[recipients], self._random)]

    def _predictors(self, row: int, products: Floats, donors: int) -> Integers:
        used, most = np.flatnonzero(self._predicts), max(donors // _DONORS_A_TERM, self._always)
        if len(used) <= most:
            return used
        covariance = products[used, row] - products[used, 0] * products[0, row] / donors
        variance = products[used, used] - products[used, 0] ** 2 / donors
        strength = covariance**2 / np.maximum(variance, _RIDGE)
        strength[: self._always] = np.inf
        return used[np.argsort(-strength, kind="stable")[:most]]


def _chances(beta: Floats, x: Floats) -> Floats:
    """Levels by patients, without the commonest level, whose log odds are 0."""
    return softmax(np.vstack([beta @ x, np.zeros(x.shape[1])]), axis=0)[:-1]


def _multinomial(x: Floats, levels: Flags, beta: Floats) -> tuple[Floats, Floats] | None:
    """The coefficients and the Cholesky root of their information, by Newton's method from `beta`."""
    terms, needed = len(x), _INFORMATION_A_TERM * len(x)
    if levels.sum(axis=1).min() < needed:
        return None
    for _ in range(_MOST_STEPS):
        chances = _chances(beta, x)
        if np.vecdot(chances, 1 - chances).min() < needed:
            return None
        weighted = (chances[:, None] * x).reshape(beta.size, -1)
        information = _PRIOR_PRECISION * np.eye(beta.size) - weighted @ weighted.T
        for start in range(0, beta.size, terms):
            own = slice(start, start + terms)
            information[own, own] += weighted[own] @ x.T
        root = lapack.dpotrf(information)[0]
        gradient = (levels - chances) @ x.T - _PRIOR_PRECISION * beta
        score = lapack.dtrtrs(root, gradient.ravel(), trans=1)[0]
        beta = beta + lapack.dtrtrs(root, score)[0].reshape(beta.shape)
        if score @ score < 0.25:  # that step was half a standard error at most, so the next is negligible
            return beta, root
    return None


def nearest_donors(donors: Floats, wanted: Floats, random: np.random.Generator) -> Integers:
    """For each wanted value, the position of one of the DONORS nearest, at random.

    Donors with equal values, as when every predictor is a category, are all equally near. One of them is
    drawn by the Bayesian bootstrap, which allows for their own values being only a sample.
    """
    order = np.argsort(donors)
    ordered, count = donors[order], min(DONORS, len(donors))
    # A run of `count` donors is the nearest until the wanted value is closer to the next than to its first.
    first = np.searchsorted((ordered[:-count] + ordered[count:]) / 2, wanted)
    chosen = first + random.integers(count, size=len(wanted))
    if (ordered[1:] == ordered[:-1]).any():
        weights = np.append(0, random.exponential(size=len(donors)).cumsum())
        low, high = (np.searchsorted(ordered, ordered[chosen], side=side) for side in ("left", "right"))
        chosen = np.searchsorted(weights, random.uniform(weights[low], weights[high]), side="right") - 1
        chosen = chosen.clip(low, high - 1)
    return order[chosen]
