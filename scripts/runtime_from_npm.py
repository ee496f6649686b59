"""Fill the cache with the runtime of published pages, where npm and pip can be reached but not jsDelivr."""

import subprocess
import tarfile
import tempfile
from pathlib import Path

from explorer.publish.runtime import fetch_runtime, missing_files

missing = [file for file in missing_files() if file.npm]
for package in sorted({file.npm for file in missing}):
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["npm", "pack", "--silent", package], cwd=folder, check=True)
        with tarfile.open(next(Path(folder).glob("*.tgz"))) as archive:
            for file in missing:
                if file.npm == package:
                    file.path.parent.mkdir(parents=True, exist_ok=True)
                    file.path.write_bytes(archive.extractfile(f"package/{file.name}").read())

# This checks the hashes of those, and has pip fetch the wheels.
fetch_runtime()
