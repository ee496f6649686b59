"""The live sample-size panel."""

from typing import Any

import ipywidgets as w
import traitlets

from explorer.analysis.sample_size import SampleSizeResult, sample_size
from explorer.errors import InputError
from explorer.figures import html
from explorer.figures.blocks import Block
from explorer.scoring.inputs import typed_number
from explorer.widgets.core.binding import State, bind
from explorer.widgets.core.layout import box, choice, make
from explorer.widgets.core.panel import Panel
from explorer.widgets.frame import frame

_PURPOSES = [("Develop", "develop"), ("Validate", "validate")]
_OUTCOMES = [("Time to event", False), ("Yes or no", True)]


class SampleSize(State, w.Box):
    """How many patients a study needs, by Riley's criteria, as its assumptions are typed.

    The traits hold the text on screen, so that the answer is always for what is shown.

    Attributes
    ----------
    purpose : {"develop", "validate"}
    binary : bool
    parameters, percent_with_event, follow_up, horizon, c : str
        `c` may be empty when developing.

    Examples
    --------
    >>> from explorer.widgets import SampleSize
    >>> SampleSize(parameters="12", percent_with_event="30").result().patients > 500
    True
    """

    purpose = traitlets.Enum(["develop", "validate"], default_value="develop")
    binary = traitlets.Bool(False)
    parameters = traitlets.CUnicode("10")
    percent_with_event = traitlets.CUnicode("30")
    follow_up = traitlets.CUnicode("4")
    horizon = traitlets.CUnicode("5")
    c = traitlets.CUnicode("")

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        self.panel = Panel()
        choices = [
            bind(choice("Study", _PURPOSES), self, "purpose").control,
            bind(choice("Outcome", _OUTCOMES), self, "binary").control,
        ]
        numbers = [
            self._field("parameters", "Candidate parameters", lambda: self.purpose == "develop"),
            self._field("percent_with_event", "Patients seen to have the event (%)"),
            self._field("follow_up", "Mean years to event or censoring", lambda: not self.binary),
            self._field("horizon", "Horizon (years)", lambda: not self.binary),
            self._field("c", "Expected c statistic"),
        ]
        frame(
            self,
            [box(choices, "pe-tools"), box(numbers, "pe-tools"), self.panel],
            "pe-stack pe-following pe-sample-size",
        )
        self.on_change(lambda _: self.panel.draw(self._blocks))
        self.panel.draw(self._blocks)

    def _field(self, trait: str, label: str, visible: Any = None) -> w.DOMWidget:
        control = make(w.Text, description=label, continuous_update=False)
        return bind(control, self, trait, visible=visible).control

    def result(self) -> SampleSizeResult:
        """What `explorer.sample_size` gives for the values on screen."""
        share = typed_number(self.percent_with_event, "%") / 100
        if not 0 < share < 1:
            raise InputError("The patients with the event must be above 0% and below 100%.")
        given: dict[str, Any] = {"prevalence": share}
        if not self.binary:
            years = typed_number(self.follow_up, "years")
            if years <= 0:
                raise InputError("The mean follow-up must be above 0 years.")
            given = {
                "event_rate": share / years,
                "follow_up": years,
                "horizon": typed_number(self.horizon, "years"),
            }
        given["purpose"] = self.purpose
        if self.purpose == "develop":
            given["parameters"] = typed_number(self.parameters)
        if self.c.strip():
            given["c"] = typed_number(self.c)
        return sample_size(**given)

    def _blocks(self) -> list[Block]:
        found = self.result()
        rows = [[aim, f"{patients:,}"] for aim, patients in found.criteria]
        return [
            html.heading(found.sentence, 3),
            html.table(["Aim", "Patients"], rows),
            html.aside(found.assumption),
        ]
