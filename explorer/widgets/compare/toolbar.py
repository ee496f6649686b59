"""The tabs, and the controls that belong to one of them."""

import ipywidgets as w
import traitlets

from explorer.widgets.compare import results
from explorer.widgets.compare.cut_offs import CutOffs
from explorer.widgets.compare.results import Results
from explorer.widgets.compare.selects import Select
from explorer.widgets.compare.study import VIEWS, Study
from explorer.widgets.core.layout import box, make, show


class Toolbar(w.Box):
    def __init__(self, study: Study) -> None:
        self.study = study
        options = [(label, view) for view, label in VIEWS.items()]
        tabs = make(w.RadioButtons, "pe-tabs", description="View", options=options)
        traitlets.link((study, "view"), (tabs, "value"))
        self.pair = Select("From", lambda pair: study.set_trait("pair", pair))
        self.by = Select("By", lambda by: study.set_trait("by", by), w.RadioButtons)
        self.cut_offs = CutOffs(lambda cuts: study.set_trait("cuts", cuts))
        self.subgroup = Select("Divide by", lambda name: study.set_trait("subgroup", name))
        self.groups_of = Select("Groups of", lambda name: study.set_trait("groups_of", name))
        tools = {
            "reclassification": [self.pair.widget, self.by.widget, self.cut_offs],
            "subgroups": [self.subgroup.widget],
            "patients": [self.groups_of.widget],
        }
        self._tools = {view: box(own, "pe-tools pe-view-tools pe-hidden") for view, own in tools.items()}
        super().__init__([tabs, *self._tools.values()], _dom_classes=["pe-stack"])

    def display(self, shown: Results | None) -> None:
        study = self.study
        for view, tools in self._tools.items():
            show(tools, view == study.view and shown is not None and bool(shown.moves or view == "subgroups"))
        if shown is None:
            return
        report, moves = shown.report, shown.moves
        titles = {name: each.title for name, each in report.predictions.items()}
        if study.view == "subgroups":
            columns = [(label, name) for name, label in report.subgroup_columns.items()]
            self.subgroup.offer(columns, results.subgroup(report, study))
        elif study.view == "patients":
            self.groups_of.offer(
                [(title, name) for name, title in titles.items()], results.groups_of(report, study)
            )
        elif study.view == "reclassification" and moves:
            pairs = [(f"{titles[a]} to {titles[b]}", (a, b)) for a in titles for b in titles if a != b]
            self.pair.offer(pairs, (moves.against, moves.model))
            have_risks = all(
                report.predictions[name].risk is not None for name in (moves.against, moves.model)
            )
            self.by.offer([("risk", "risk"), ("group", "group")] * have_risks, study.by)
            show(self.cut_offs, moves.cuts is not None)
            if moves.cuts:
                self.cut_offs.display(moves.cuts, usual=study.cuts is None)
