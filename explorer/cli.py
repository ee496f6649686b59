"""The `explorer` command."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from explorer.errors import InputError
from explorer.server import internals
from explorer.server.binder_link import binder_link, remote_address
from explorer.server.notebooks import copy_notebooks
from explorer.server.settings import FIRST_PORT, Settings


def main(argv: Sequence[str] | None = None) -> None:
    options = vars(_parser().parse_args(argv))
    try:
        match options.pop("command"):
            case "notebooks":
                _copy(options["folder"])
            case "publish":
                _publish(options["models"], options["output"])
            case "binder-link":
                print(binder_link(remote_address(options["remote"])))
            case _:
                _serve(Settings(**options))
    except InputError as error:
        sys.exit(f"explorer: {error}")


def _parser() -> argparse.ArgumentParser:
    # An option that is left out is left to the default in Settings.
    parser = argparse.ArgumentParser(
        prog="explorer",
        description="Serve the Prognosis Explorer dashboards.",
        argument_default=argparse.SUPPRESS,
    )
    add = parser.add_argument
    add("--port", type=int, metavar="N", help=f"the port (default: the first free one from {FIRST_PORT})")
    add("--no-browser", dest="browser", action="store_false", help="do not open a browser")
    add("--host", metavar="ADDRESS", help="the address to listen on; 0.0.0.0 serves a room, with a token")
    add("--notebooks", type=Path, metavar="DIR", help="serve your own copy of the notebooks")
    add("--max-pages", type=int, metavar="N", help=f"pages open at once (default: {Settings.max_pages})")
    add("--preheat", type=int, metavar="N", help=f"kernels kept ready (default: {Settings.preheat})")
    add(
        "--linger",
        type=int,
        metavar="SECONDS",
        help=f"how long a disconnected page may take to come back (default: {Settings.linger})",
    )
    add(
        "--debug",
        action="store_true",
        help="show tracebacks and kernel output, which may quote uploaded data",
    )
    commands = parser.add_subparsers(dest="command", metavar="[COMMAND]", prog="explorer")
    copy = commands.add_parser("notebooks", help="copy the notebooks into DIR, for editing")
    copy.add_argument("folder", type=Path, metavar="DIR")
    link = commands.add_parser("binder-link", help="print the Binder link of this folder's git remote")
    link.add_argument("remote", nargs="?", default="origin", metavar="REMOTE", help="default: origin")
    publish = commands.add_parser("publish", help="write web pages that need no server")
    publish.add_argument(
        "models", nargs="*", metavar="MODEL", help="a disease, or model ids and files; none for a site"
    )
    publish.add_argument(
        "-o",
        "--output",
        required=True,
        metavar="PATH",
        help="NAME.html, or a folder for a site of every disease",
    )
    parser.set_defaults(command=None)
    return parser


def _copy(folder: Path) -> None:
    copied, kept = copy_notebooks(folder)
    print(f"Copied {len(copied)} notebook{'' if len(copied) == 1 else 's'} to {folder}.")
    if kept:
        print(f"Left as they were, being there already: {', '.join(kept)}.")
    print(f'Serve them with: explorer --notebooks "{folder}"')


def _publish(models: list[str], output: str) -> None:
    from explorer.publish.bytecode import compiler
    from explorer.publish.runtime import PYTHON_VERSION
    from explorer.publish.site import publish

    files = publish(models, output, _show_progress)
    megabytes = sum(path.stat().st_size for path in files) / 1e6
    print(f"Wrote {output} ({megabytes:.1f} MB). To see it, open {files[0]} in a browser.")
    if compiler() is None:
        print(f"Its controls would start sooner if you published it with python{PYTHON_VERSION} on PATH.")


def _show_progress(fetched: int, total: int) -> None:
    line = f"Fetching the runtime, once: {fetched / 1e6:.1f} of {total / 1e6:.1f} MB"
    print(line, end="\r", file=sys.stderr, flush=True)


def _serve(settings: Settings) -> None:
    internals.skip_unused_imports()
    from explorer.server.app import serve

    serve(settings)
