"""Download as a web page."""

from collections.abc import Callable, Sequence

import ipywidgets as w

from explorer.presentation import present
from explorer.scoring.model import Model
from explorer.widgets.core.jobs import Jobs
from explorer.widgets.core.layout import button
from explorer.widgets.core.panel import Panel

LABEL = "Download as a web page"


def download_web_page(models: Sequence[Model], name: str, jobs: Jobs, panel: Panel) -> None:
    """Make the page among `jobs`, which shows progress and errors, and have `panel` save it as `name`.html.

    It starts from the default patient: the one on the screen may be real, and the page is for the public.
    """
    models = list(models)
    jobs.run(
        "web page",
        lambda progress: present("web_page", models, progress=progress),
        lambda data: panel.download(f"{name}.html", data),
        label="Making the web page",
    )


class WebPageButton(w.Box):
    """A button, with a progress bar of its own, that publishes what `models` returns as `name`.html."""

    def __init__(self, models: Callable[[], Sequence[Model]], name: str) -> None:
        self.jobs, self.panel = Jobs(), Panel()
        self.button = button(LABEL, lambda: download_web_page(models(), name, self.jobs, self.panel))
        super().__init__([self.button, self.jobs, self.panel], _dom_classes=["pe-toolset"])
