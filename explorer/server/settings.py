"""How the server is to run."""

from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path

from explorer.errors import InputError
from explorer.figures.notebook_folder import SHIPPED, notebook_names

FIRST_PORT = 8866


@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    port: int | None = None
    browser: bool = True
    notebooks: Path = SHIPPED
    max_pages: int = 50
    preheat: int = 2
    linger: int = 120
    debug: bool = False

    def __post_init__(self) -> None:
        for option, value, least in [
            ("--max-pages", self.max_pages, 1),
            ("--preheat", self.preheat, 0),
            ("--linger", self.linger, 1),
        ]:
            if value < least:
                raise InputError(f"{option} must be at least {least}, not {value}.")
        if self.port is not None and not 0 <= self.port <= 65535:
            raise InputError(f"--port must be between 0 and 65535, not {self.port}.")
        if not self.host:
            raise InputError("--host needs an address. To serve a room, give 0.0.0.0.")
        if not notebook_names(self.notebooks):
            raise InputError(
                f"{self.notebooks} holds no notebooks. Copy them there with: explorer notebooks DIR"
            )

    @property
    def is_room(self) -> bool:
        """Whether other computers may be able to connect."""
        return not is_loopback(self.host)


def is_loopback(host: str) -> bool:
    """Whether `host` can only mean this computer. No name but localhost is trusted to."""
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"
