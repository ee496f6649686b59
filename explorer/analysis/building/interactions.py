"""Products of two covariates, which let the effect of one depend on the other."""

from itertools import product

from explorer.analysis.building.effects import Effect, term
from explorer.scoring.conditions import lower_first
from explorer.scoring.factors import Factor
from explorer.scoring.terms import Term


def interaction(first: Effect, second: Effect) -> Effect:
    """Each term of one covariate times each term of the other, as R's `first:second`."""
    terms = [_product(*pair) for pair in product(first.terms, second.terms)]
    keys = [" × ".join(pair) for pair in product(first.keys, second.keys)]
    return Effect(f"{first.name} × {second.name}", terms, keys, parents=(first.name, second.name))


def _product(first: Term, second: Term) -> Term:
    factors = [each.model_dump(include=set(Factor.model_fields)) for each in (first, second) if each.input]
    numbers = factors[0] | {"times": factors[1:]} if factors else {}
    return term(f"{first.label} × {lower_first(second.label)}", when=first.when | second.when, **numbers)
