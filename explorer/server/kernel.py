"""The program behind each page: an IPython kernel, less what only a programmer needs."""

import gc
import sys
from contextlib import suppress
from importlib import import_module

# Every page needs these, so a kernel that is kept ready imports them while it waits.
_PRELOADED = ("explorer.widgets.pages", "explorer.widgets.explore.disease")


def main() -> None:
    # Starting up makes many objects and little garbage.
    gc.disable()
    # ipykernel loads its debugger if it can, at a cost in time and memory.
    sys.modules["debugpy"] = None  # type: ignore[assignment]
    from ipykernel.kernelapp import IPKernelApp

    app = IPKernelApp.instance()
    app.initialize([*sys.argv[1:], "--HistoryManager.enabled=False"])
    for name in _PRELOADED:
        # The notebook meets the same error, and there it is shown.
        with suppress(Exception):
            import_module(name)
    # A visitor may use the page's widgets, but not create others.
    app.kernel.comm_manager.targets.pop("jupyter.widget", None)
    gc.freeze()
    gc.enable()
    app.start()


if __name__ == "__main__":
    main()
