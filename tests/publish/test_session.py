"""A published page's Python, without the browser."""

import json
import subprocess
import sys

from hypothesis import given, settings
from hypothesis import strategies as st

from explorer.publish import bundle
from explorer.publish.runtime import FILES
from explorer.publish.session import Session
from explorer.scoring.diseases import disease_ids, load_disease
from tests.scoring.made_up import KINDS, of_kind

ADDRESS = "https://example.org/course/page.html"


def content(*models):
    listed = [{"id": model} if isinstance(model, str) else {"text": model.to_toml()} for model in models]
    return json.dumps({"models": listed, "patient": None})


def answer(session, *messages):
    return {each["kind"]: each for each in json.loads(session.receive(json.dumps(messages)))}


def setting(control, value):
    return {"kind": "control", "number": control.number, "value": value}


def opening(address):
    return {"kind": "open", "address": address}


@settings(max_examples=25)
@given(st.sampled_from([*disease_ids(), *KINDS]), st.data())
def test_whatever_is_set_the_remembered_address_brings_it_back(what, data):
    models = content(of_kind(what)) if what in KINDS else content(*load_disease(what).models)
    first, second = Session(models), Session(models)
    messages = [opening(ADDRESS)]
    usable = [each for each in first.controls.every if first.case.horizon or "Horizon" not in each.label]
    for control in data.draw(st.lists(st.sampled_from(usable), min_size=1, max_size=6)):
        if control.options:
            messages.append(setting(control, str(data.draw(st.integers(0, len(control.options) - 1)))))
        elif control.slider:
            value = data.draw(st.floats(control.slider.low, control.slider.high))
            messages.append(setting(control, str(control.slider.position(value))))
        else:
            shown = control.read()
            messages.append(setting(control, data.draw(st.booleans()) if isinstance(shown, bool) else shown))
    before = answer(first, *messages)
    after = answer(second, opening(f"{ADDRESS}#{before['remember']['query']}"))
    assert second.case.settings() == first.case.settings()
    assert "Something went wrong" not in str(before["show"])
    if first.case.view != "share":
        assert after["show"] == before["show"]


def test_an_impossible_value_stays_in_its_box_and_takes_the_numbers_away():
    session = Session(content("sam"))
    box = session.controls.fields[0][1]["typed"]
    found = answer(session, setting(box, "-3"), {"kind": "action", "name": "print", "arguments": {}})
    assert found["controls"]["values"][box.number] == "-3"
    assert "pe-answer" not in str(found["show"])
    assert "print" not in found
    assert "Tumour size" in found["failed"]["text"]


def test_a_refused_horizon_is_said_and_what_was_entered_with_it_is_remembered():
    session = Session(content("sam"))
    box, horizon = session.controls.fields[0][1]["typed"], session.controls.typed_horizon
    found = answer(session, setting(box, "4"), setting(horizon, "99"))
    assert "The horizon cannot be 99" in str(found["show"])
    assert found["controls"]["values"][horizon.number] == "10"
    assert "b.size_cm=4&" in found["remember"]["query"]


def test_a_link_that_was_cut_off_is_refused_whole_and_left_in_the_address():
    session = Session(content("sam"))
    answer(session, opening(f"{ADDRESS}#b.size_cm=4&view=why&v=1"))
    found = answer(session, opening(f"{ADDRESS}#b.size_cm=3"))
    assert "its end was cut off" in str(found["show"])
    assert session.case.settings() == Session(content("sam")).case.settings()
    assert found["remember"]["query"] == "b.size_cm=3"


def test_every_view_needs_only_what_the_page_carries():
    code = """
import json, sys
from explorer.publish.session import Session
for content in json.load(sys.stdin):
    session = Session(content)
    for session.case.view in session.case.views:
        assert "Something went wrong" not in session.receive("[]")
print(json.dumps({name: getattr(module, "__file__", None) for name, module in sys.modules.items()}))
"""
    pages = [content(*load_disease(id).models) for id in disease_ids()]
    pages += [content(of_kind(kind)) for kind in KINDS]
    done = subprocess.run(
        [sys.executable, "-c", code], input=json.dumps(pages), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    files = {name: file for name, file in json.loads(done.stdout).items() if file and name[0] != "_"}
    assert {name.split(".")[0] for name in files} - sys.stdlib_module_names <= {"explorer", *FILES}
    carried = {str(bundle.PACKAGE.parent / name) for name in bundle.own_files()}
    assert {file for name, file in files.items() if name.startswith("explorer")} <= carried
