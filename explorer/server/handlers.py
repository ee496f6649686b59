"""All that `explorer` answers. No address lists kernels or reads a file of the visitor's choosing."""

import secrets
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jupyter_server.auth.decorator import allow_unauthenticated
from jupyter_server.services.kernels.handlers import KernelHandler
from jupyter_server.services.kernels.websocket import KernelWebsocketHandler
from tornado.iostream import StreamClosedError
from tornado.web import HTTPError, RequestHandler, authenticated
from voila.app import Voila
from voila.handler import BaseVoilaHandler
from voila.shutdown_kernel_handler import VoilaShutdownKernelHandler
from voila.tornado.handler import TornadoVoilaHandler

from explorer.figures.notebook_folder import generated_names, notebook_names
from explorer.scoring.catalog_files import entries
from explorer.server import assets, internals
from explorer.server.kernels import ANALYSES_COHORTS, VISITOR
from explorer.server.room import RoomFull

_KERNEL = r"(?P<kernel_id>\w+-\w+-\w+-\w+-\w+)"
_MAX_PARTS = 10_000
_VISITOR_COOKIE, _RETRY_COOKIE = "explorer-visitor", "explorer-retried"


class Page(TornadoVoilaHandler):
    @authenticated
    async def get(self, path: str) -> None:
        if path not in notebook_names(self.kernel_manager.settings.notebooks) + generated_names():
            raise HTTPError(404)
        # Another site's images, scripts or frames must not use up the room's places.
        if self.request.headers.get("Sec-Fetch-Dest", "document") != "document":
            raise HTTPError(403)
        visitor = self.get_cookie(_VISITOR_COOKIE) or secrets.token_hex(16)
        self.set_cookie(_VISITOR_COOKIE, visitor, httponly=True, samesite="Lax")
        self.clear_cookie(_RETRY_COOKIE)
        VISITOR.set(visitor)
        ANALYSES_COHORTS.set(path.removesuffix(".ipynb") not in ("index", "lessons", *entries("diseases")))
        try:
            # Voilà's own loop does not notice that the visitor has gone.
            with suppress(StreamClosedError):
                async for html in self.get_generator(path=path):
                    self.write(html)
                    await self.flush()
        except RoomFull as refusal:
            await self._ask_to_wait(refusal.has_place)

    async def _ask_to_wait(self, has_place: bool) -> None:
        """Showing this answer closes a page that is being reloaded, so its visitor tries again at once."""
        is_moving = has_place and not self.get_cookie(_RETRY_COOKIE)
        if is_moving:
            self.set_cookie(_RETRY_COOKIE, "1", max_age=5, httponly=True, samesite="Lax")
        self.set_status(503)
        await self.finish(self.render_template("error.html", status_code=503, is_moving=is_moving))


class KernelSocket(KernelWebsocketHandler):
    """Not Voilà's subclass, which hangs the server on sending bytes to a client of the older protocol."""

    async def open(self, kernel_id: str) -> None:
        # An answer is several small messages, which TCP would otherwise hold back to send together.
        self.set_nodelay(True)
        await super().open(kernel_id)

    def on_message(self, message: str | bytes) -> None:
        # Jupyter believes the number of parts that a message claims, and would count up to any.
        has_subprotocol = bool(self.selected_subprotocol)
        if isinstance(message, bytes) and internals.claimed_parts(message, has_subprotocol) > _MAX_PARTS:
            return self.close(1002)
        return super().on_message(message)


class Home(RequestHandler):
    """Leads to the front page or, in a folder without one, to the first notebook."""

    def initialize(self, folder: Path) -> None:
        self._folder = folder

    def get(self) -> None:
        names = notebook_names(self._folder)
        name = "index.ipynb" if "index.ipynb" in names or not names else names[0]
        self.redirect(f"/voila/render/{quote(name)}?{self.request.query}".rstrip("?"))


class Refusal(BaseVoilaHandler):
    """Answers with the template's error page."""

    def initialize(self, status: int, **kwargs: Any) -> None:
        super().initialize(**kwargs)
        self._refusal = status

    @allow_unauthenticated
    def get(self) -> None:
        raise HTTPError(self._refusal)


def socket_route(base_url: str) -> tuple[str, type[RequestHandler]]:
    return f"{base_url}api/kernels/{_KERNEL}/channels", KernelSocket


def routes(app: Voila) -> list[Any]:
    shared = {"voila_configuration": app.voila_configuration}
    return [
        ("/", Home, {"folder": Path(app.root_dir)}),
        ("/voila/render/(.*)", Page, {**shared, "template_paths": app.template_paths, "config": app.config}),
        (f"/api/kernels/{_KERNEL}", KernelHandler),
        socket_route("/"),
        (f"/voila/api/shutdown/{_KERNEL}", VoilaShutdownKernelHandler),
        assets.route("/"),
        ("/login", Refusal, {**shared, "status": 403}),
        (".*", Refusal, {**shared, "status": 404}),
    ]
