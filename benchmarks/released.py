"""Running a script against the first release, for figures that are measured beside it in one run."""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

FIRST_RELEASE = "ba29016"
ROOT = Path(__file__).parents[1]


@contextmanager
def released() -> Iterator[Path]:
    """A folder that holds the first release, from this clone's history."""
    archive = subprocess.run(["git", "archive", FIRST_RELEASE], cwd=ROOT, check=True, capture_output=True)
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
        yield Path(folder)


def run(script: str, folder: Path | None, *arguments: object) -> Any:
    """The JSON that `script` prints last, with `explorer` imported from `folder`, or else from this clone."""
    home = folder or ROOT
    command = [sys.executable, "-c", script, *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": str(home)}
    done = subprocess.run(command, cwd=home, env=environment, check=True, stdout=subprocess.PIPE, text=True)
    return json.loads(done.stdout.splitlines()[-1])
