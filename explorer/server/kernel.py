"""The program behind each page: an IPython kernel, less what only a programmer needs."""

import gc
import os
import sys
from contextlib import suppress
from importlib import import_module

from explorer.server import internals

# Every page needs these, so a kernel that is kept ready imports them while it waits.
_PRELOADED = ("explorer.widgets.pages", "explorer.widgets.explore.disease")
FOR_COHORTS = "EXPLORER_KERNEL_FOR_COHORTS"
"""The environment variable that asks for these too: what lessons and the Compare page would wait for."""
_PRELOADED_FOR_COHORTS = (
    "explorer.widgets.compare.dashboard",
    "explorer.widgets.standalone.patient",
    "explorer.widgets.standalone.teaching",
    "explorer.figures.notebook.validation",
    "plotly.basedatatypes",
    "plotly.io",
)


def main() -> None:
    # Starting up makes many objects and little garbage.
    gc.disable()
    internals.skip_unused_imports()
    from ipykernel.kernelapp import IPKernelApp

    app = IPKernelApp.instance()
    app.initialize([*sys.argv[1:], "--HistoryManager.enabled=False"])
    for name in _PRELOADED + (_PRELOADED_FOR_COHORTS if os.getenv(FOR_COHORTS) else ()):
        # The notebook meets the same error, and there it is shown.
        with suppress(Exception):
            import_module(name)
    internals.forbid_new_widgets(app.kernel)
    gc.freeze()
    gc.enable()
    app.start()


if __name__ == "__main__":
    main()
