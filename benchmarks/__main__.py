"""`python -m benchmarks [AREA ...]` runs every benchmark, or those named, and prints Markdown."""

import os
import platform
import subprocess
import sys
from pathlib import Path

AREAS = [
    "scoring",
    "reading",
    "validation",
    "building",
    "imputation",
    "functions",
    "pages",
    "sliders",
    "publish",
    "lessons",
    "compare",
    "compare_download",
    "build_page",
    "room",
]


def main() -> None:
    areas = sys.argv[1:] or AREAS
    if unknown := set(areas) - set(AREAS):
        sys.exit(f"There is no benchmark called {', '.join(unknown)}. Choose from: {', '.join(AREAS)}.")
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"{machine}, Python {platform.python_version()}")
    failed = []
    for area in areas:
        print(f"\n## {area.capitalize()}", flush=True)
        # A process each, so that one's memory and caches cannot colour the next.
        code = f"from benchmarks.{area} import run; run()"
        if subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[1]).returncode:
            failed.append(area)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else None)


main()
