"""What Voilà needs to show a notebook as one of our pages, under `explorer` and on Binder alike."""

import os
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from traitlets.config import Config

from explorer.figures.front_page import header
from explorer.figures.html import stylesheet
from explorer.figures.notebook_folder import describe
from explorer.server import assets

_JUPYTER_DATA = Path(__file__).parent / "share"

# Uploads arrive in chunks of a few megabytes. Tornado closes the socket on any message above this size.
MAX_MESSAGE_BYTES = 32 * 2**20

# Each thread of a numerical library costs memory in every kernel, and a room has more kernels than cores.
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)

# A figure would otherwise bring its own plotly.js, or fetch one from another site.
PLOTLY_AS_DATA = {"PLOTLY_RENDERER": "plotly_mimetype"}


def configure_pages(config: Config) -> None:
    # Voilà looks for templates on Jupyter's search path and nowhere else. Ours is filed under nbconvert,
    # because Voilà takes the first folder named voila on that path for its own.
    os.environ["JUPYTER_PATH"] = os.pathsep.join(
        filter(None, [str(_JUPYTER_DATA), os.getenv("JUPYTER_PATH")])
    )
    # Kernels start in the notebooks' folder, where a relative path would mean another place.
    if catalog := os.getenv("EXPLORER_CATALOG"):
        os.environ["EXPLORER_CATALOG"] = str(Path(catalog).resolve())
    voila = config.VoilaConfiguration
    voila.template = "explorer"
    voila.allow_template_override = "NO"
    voila.allow_theme_override = "NO"
    voila.extension_allowlist = list(assets.EXTENSIONS)
    voila.page_config_hook = _page_config
    voila.prelaunch_hook = _prepare
    voila.http_keep_alive_timeout = 3
    config.AsyncKernelManager.client_class = "explorer.server.client.Client"
    # Past this limit the server drops messages, and with them changes to the numbers.
    config.ZMQChannelsWebsocketConnection.iopub_msg_rate_limit = 0
    # A kernel that restarted would be empty, behind a page that looks alive. It is reported dead instead.
    config.KernelRestarter.restart_limit = 0
    config.KernelRestarter.time_to_dead = 1.0


def _prepare(request: Any, notebook: NotebookNode, cwd: str) -> None:
    """Give the template a title and a header for any notebook but a dashboard, which has its own."""
    # Reading the token sets the cookie without which a closing page cannot end its kernel.
    request.xsrf_token  # noqa: B018
    folder, page = Path(request.contents_manager.root_dir, cwd), Path(request.path_args[0]).stem
    is_dashboard = len(notebook.cells) == 1 and "explorer.dashboard(" in notebook.cells[0].source
    notebook.metadata.explorer = {}
    if not is_dashboard:
        notebook.metadata.title = describe(folder, page).title
        notebook.metadata.explorer = {"header": header("", page, folder), "style": stylesheet()}


def _page_config(page_config: dict[str, Any], base_url: str, **_: object) -> dict[str, Any]:
    root = base_url + assets.address()
    return page_config | {
        "assetsUrl": root,
        "fullStaticUrl": f"{root}/voila",
        "fullLabextensionsUrl": f"{root}/extensions",
        "themeUrl": f"{root}/theme.css",
        "plotlyUrl": f"{root}/plotly.min.js",
        # The page fills these in, once it knows whether it has a formula: see internals.html.
        "fullMathjaxUrl": "",
        "mathjaxConfig": "",
    }
