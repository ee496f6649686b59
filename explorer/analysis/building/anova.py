"""Joint Wald tests of each covariate, of its non-linearity and of its interactions, as `rms::anova`."""

from collections.abc import Sequence

import pandas as pd

from explorer.analysis.building.fitted import Fitted
from explorer.scoring.terms import Term

TOTAL = "total"


def anova(fitted: Fitted) -> pd.DataFrame:
    """covariate, test ("all", "interactions" or "non-linear"), statistic, df, p.

    A covariate's tests take in its interactions, so that they do not depend on where its zero lies.
    """
    blocks = list(zip(fitted.effects, fitted.blocks, strict=True))
    products = [at for effect, block in blocks if effect.parents for at in block]
    tests: list[tuple[str, str, Sequence[int]]] = []
    for effect, own in blocks:
        higher = [at for other, block in blocks if effect.name in other.parents for at in block]
        bends = [at for at in (*own, *higher) if _bends(fitted.terms[at], effect.columns)]
        tests += [(effect.name, "all", [*own, *higher]), (effect.name, "interactions", higher)]
        tests.append((effect.name, "non-linear", bends))
    everything = range(len(fitted.terms))
    bends = [at for at in everything if _bends(fitted.terms[at], list(fitted.sample.inputs))]
    tests += [(TOTAL, "all", everything), (TOTAL, "interactions", products), (TOTAL, "non-linear", bends)]
    found = [(name, test, fitted.fit.wald(columns)) for name, test, columns in tests if columns]
    rows = [(name, test, wald.statistic, wald.df, wald.p) for name, test, wald in found]
    return pd.DataFrame(rows, columns=["covariate", "test", "statistic", "df", "p"])


def _bends(term: Term, columns: Sequence[str]) -> bool:
    return any(factor.form == "spline" and factor.input in columns for factor in term.factors)
