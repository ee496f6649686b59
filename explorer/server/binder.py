"""The dashboards under Jupyter Server, which is how Binder runs them."""

import os

from jupyter_server.serverapp import ServerApp
from traitlets.config import Config

from explorer.server import assets
from explorer.server.contents import Contents
from explorer.server.handlers import socket_route
from explorer.server.page import MAX_MESSAGE_BYTES, ONE_THREAD, PLOTLY_AS_DATA, configure_pages


def configure(config: Config) -> None:
    """To be called from jupyter_server_config.py."""
    configure_pages(config)
    os.environ.update(ONE_THREAD | dict(os.environ) | PLOTLY_AS_DATA)
    config.ServerApp.jpserver_extensions.update({__name__: True})
    config.ServerApp.contents_manager_class = Contents
    config.MappingKernelManager.cull_idle_timeout = 600
    config.MappingKernelManager.cull_interval = 60
    config.MappingKernelManager.cull_connected = False


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: ServerApp) -> None:
    # A host may replace ServerApp.tornado_settings whole, so the limit is set on the live server.
    server.web_app.settings["websocket_max_message_size"] = MAX_MESSAGE_BYTES
    server.web_app.add_handlers(".*$", [assets.route(server.base_url), socket_route(server.base_url)])
