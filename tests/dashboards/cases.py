"""A strategy for anything that a user can set in an explorer."""

from hypothesis import strategies as st

from tests.scoring.patients import values


def settings_of(case):
    patient = st.fixed_dictionaries({name: values(known) | st.none() for name, known in case.inputs.items()})
    model = st.sampled_from(list(case.models))
    return st.fixed_dictionaries(
        {
            "patient": patient,
            "pinned": st.none() | patient,
            "shown": st.just(list(case.models)) | st.lists(model, unique=True),
            "horizon": st.sampled_from(case.horizons),
            "view": st.sampled_from(case.views),
            "across": st.sampled_from(list(case.inputs)),
        }
        | dict.fromkeys(["focus", "rows", "columns"], model)
    )
