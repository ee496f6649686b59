"""The link that launches a public copy of the repository on mybinder.org."""

import re
import subprocess
from urllib.parse import quote

from explorer.errors import InputError

_FRONT_PAGE = "voila/render/notebooks/index.ipynb"
# https://host/path, ssh://git@host:22/path or git@host:path. A name and password are dropped.
_REMOTE = re.compile(
    r"(?:(?:https?|ssh|git)://(?:[^/]*@)?(?P<host>[\w.-]+)(?::\d+)?/|[\w.-]+@(?P<ssh_host>[\w.-]+):/?)"
    r"(?P<path>[\w.~/-]+?)(?:\.git)?/*"
)


def remote_address(remote: str = "origin") -> str:
    """The address of a remote of the git repository that holds the current folder."""
    try:
        found = subprocess.run(["git", "remote", "get-url", "--", remote], capture_output=True, text=True)
    except FileNotFoundError:
        raise InputError("git is not installed, so there is no remote to read.") from None
    if found.returncode:
        raise InputError(
            f"This folder has no git remote called {remote}. Run this in your copy of the repository, "
            "once you have pushed it to a public host such as GitHub."
        )
    return found.stdout.strip()


def binder_link(address: str) -> str:
    """The link to the front page of the repository at this address.

    Examples
    --------
    >>> binder_link("git@github.com:ann/explorer.git").split("?")[0]
    'https://mybinder.org/v2/gh/ann/explorer/HEAD'
    """
    parts = _REMOTE.fullmatch(address)
    if not parts:
        raise InputError("The git remote is not on a web host. Binder builds only from a public repository.")
    host, path = (parts["host"] or parts["ssh_host"]).lower(), parts["path"]
    if host == "github.com":
        source = f"gh/{path}"
    elif host == "gitlab.com":
        source = f"gl/{quote(path, safe='')}"
    else:
        source = f"git/{quote(f'https://{host}/{path}', safe='')}"
    return f"https://mybinder.org/v2/{source}/HEAD?urlpath={quote(_FRONT_PAGE, safe='')}"
