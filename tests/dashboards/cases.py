"""Models of every kind, and strategies for anything that a user can set in an explorer."""

from functools import cache
from pathlib import Path

from hypothesis import strategies as st

from explorer import load_model
from explorer.scoring.catalog import model_ids
from explorer.widgets.explore import case_views
from explorer.widgets.explore.case import Case
from tests.scoring.made_up import KINDS, mixed, of_kind
from tests.scoring.patients import values

STORED = Path(__file__).parents[1] / "stored"


@cache
def models_of_every_kind():
    stored = {name: STORED / "format-1" / f"{name}.toml" for name in ("fine_gray", "cox_net", "built")}
    sources = {id: id for id in model_ids()} | stored
    made_up = {"interaction": mixed(0), "two_causes": mixed(0, two_causes=True)}
    made_up |= {kind: of_kind(kind) for kind in KINDS}
    return {name: load_model(source) for name, source in sources.items()} | made_up


def typical(model, **changes):
    return {name: each.decode(each.typical) for name, each in model.spec.inputs.items()} | changes


def view_of(models, view="result", pinned=None, horizon=None, **changes):
    """The blocks of one view, for the first model's typical patient with some changes."""
    models = [load_model(model) for model in (models if isinstance(models, list) else [models])]
    patient = {name: value for model in models[::-1] for name, value in typical(model).items()}
    case = Case(models, patient | changes, horizon)
    case.update(view=view, pinned=None if pinned is None else patient | pinned)
    return case_views.blocks(case)


def patients_of(case):
    return st.fixed_dictionaries({name: values(each) | st.none() for name, each in case.inputs.items()})


def settings_of(case):
    model = st.sampled_from(list(case.models))
    return st.fixed_dictionaries(
        {
            "patient": patients_of(case),
            "pinned": st.none() | patients_of(case),
            "shown": st.just(list(case.models)) | st.lists(model, unique=True),
            "horizon": st.floats(min(0.01, case.horizon_limit), case.horizon_limit),
            "ratio": st.none() | st.floats(0.01, 10),
            "view": st.sampled_from(case.views),
            "across": st.sampled_from(list(case.inputs)),
        }
        | dict.fromkeys(["focus", "rows", "columns"], model)
    )
