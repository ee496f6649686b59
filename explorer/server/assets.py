"""The scripts that every page needs, from this installation, at an address that can be cached for ever."""

import asyncio
import gzip
import hashlib
import mimetypes
from functools import cache
from importlib.metadata import distribution, version
from pathlib import Path

from jupyter_server.auth.decorator import allow_unauthenticated
from jupyterlab_server.config import get_federated_extensions
from tornado.web import HTTPError, RequestHandler
from voila.paths import collect_static_paths
from voila.utils import get_data_dir, get_voila_labextensions_path

from explorer.server.settings import is_loopback

EXTENSIONS = ("@jupyter-widgets/jupyterlab-manager", "@voila-dashboards/widgets-manager8", "anywidget")


@cache
def address() -> str:
    """Where the files are, below the server's base. It changes with any package that supplies one."""
    versions = " ".join(
        version(name) for name in ("plotly", "voila", "jupyterlab_widgets", "anywidget", "prognosis-explorer")
    )
    return f"explorer/assets/{hashlib.sha256(versions.encode()).hexdigest()[:12]}"


@cache
def files() -> dict[str, Path]:
    """Every file that is served, by its name below `address()`."""
    found = {
        "plotly.min.js": Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js")))
    }
    found["theme.css"] = Path(get_data_dir(), "themes", "@jupyterlab", "theme-light-extension", "index.css")
    folders = {"voila": Path(collect_static_paths(["voila"], "base", prune=True)[0])}
    installed = get_federated_extensions(get_voila_labextensions_path())
    folders |= {
        f"extensions/{name}/static": Path(installed[name]["ext_path"], "static") for name in EXTENSIONS
    }
    for prefix, folder in folders.items():
        found |= {f"{prefix}/{path.name}": path for path in folder.iterdir() if path.is_file()}
    return found


@cache
def _compressed(name: str) -> bytes:
    return gzip.compress(files()[name].read_bytes(), compresslevel=6)


class AssetHandler(RequestHandler):
    def set_default_headers(self) -> None:
        """Those that the server gives every answer, as Jupyter's own handlers do."""
        for name, value in self.settings.get("headers", {}).items():
            self.set_header(name, value)

    @allow_unauthenticated
    async def get(self, name: str) -> None:
        if name not in files():
            raise HTTPError(404)
        self.set_header("Content-Type", mimetypes.guess_type(name)[0] or "application/octet-stream")
        self.set_header("Cache-Control", "public, max-age=31536000, immutable")
        self.set_header("Vary", "Accept-Encoding")
        # Compression saves most of the wait on a classroom's network, and only adds to it on loopback.
        if "gzip" in self.request.headers.get("Accept-Encoding", "") and not is_loopback(
            self.request.host_name
        ):
            self.set_header("Content-Encoding", "gzip")
            self.write(await asyncio.to_thread(_compressed, name))
        else:
            self.write(files()[name].read_bytes())

    def compute_etag(self) -> None:
        """No tag is needed for a file that never changes."""


def route(base_url: str) -> tuple[str, type[RequestHandler]]:
    return f"{base_url}{address()}/(.+)", AssetHandler
