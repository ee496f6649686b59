"""A fit that rests on imputation, beside the fit on its complete cases."""

import numpy as np

from explorer import formats
from explorer.analysis.building.cause_specific import CauseSpecificModel
from explorer.analysis.building.covariate_model import CovariateModel
from explorer.figures import html
from explorer.figures.blocks import Block
from explorer.figures.building import common
from explorer.figures.validation import components
from explorer.scoring.conditions import lower_first
from explorer.stats.pooled_fits import PooledFit


def imputed_fit(fit: CovariateModel | CauseSpecificModel) -> list[Block]:
    """The pooled ratios beside those of the complete cases. Nothing for a fit without imputation."""
    if not fit.sample.imputed:
        return []
    own = fit.event if isinstance(fit, CauseSpecificModel) else fit
    sample, pooled, plain = own.sample, own.fitted.unshrunk, own.complete_cases
    if plain is None:
        return [html.notice("The complete cases are too few for a fit of their own."), *_cautions(own)]
    keys = [key for effect in pooled.effects for key in effect.keys]
    labels = dict(zip(keys, (term.label for term in pooled.terms), strict=True))
    for key, term in zip(plain.fitted.table()["term"], plain.fitted.terms, strict=True):
        labels.setdefault(key, term.label)
    fits = {
        f"Imputed ({len(sample):,})": pooled.table(),
        f"Complete ({len(plain.sample):,})": plain.fitted.table(),
    }
    guide = (
        "Complete cases waste patients, and can mislead if those with gaps differ. A large difference "
        "between the two deserves an explanation. Neither is shrunk here."
    )
    return [
        common.side_by_side(sample, "Pooled, and in the complete cases", labels, fits, guide),
        *_cautions(own),
    ]


def _cautions(fit: CovariateModel) -> list[Block]:
    """What the gaps cost, and what the imputation model cannot restore."""
    sample, fitted, said = fit.sample, fit.fitted.unshrunk, []
    assert sample.imputed
    assert isinstance(fitted.fit, PooledFit)
    shares = np.nan_to_num(fitted.fit.pooled.missing_share)
    if shares.any():
        label = lower_first(fitted.terms[int(shares.argmax())].label)
        said.append(f"The gaps cost most for {label}: {formats.percent(shares.max())} of its variance.")
    products = [
        sample.label(effect.name)
        for effect in fitted.effects
        if set(effect.parents) & sample.imputed.gaps.keys()
    ]
    if products:
        said.append(f"The imputation model has no interactions, so it weakens: {'; '.join(products)}.")
    return [components.asides(said)]
