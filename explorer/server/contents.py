"""A page for each disease of the catalog, whether or not anyone has written its notebook."""

from pathlib import PurePosixPath
from typing import Any

import nbformat
from jupyter_server.services.contents.largefilemanager import LargeFileManager

from explorer.figures.notebook_folder import generated_names
from explorer.server.notebooks import disease_notebook


class Contents(LargeFileManager):
    """Not the usual, asynchronous manager, with which Voilà never finishes a page that has a picture."""

    def get(self, path: str, *arguments: Any, **options: Any) -> dict[str, Any]:
        name = PurePosixPath(path).name
        if name not in generated_names() or self.file_exists(path):
            return super().get(path, *arguments, **options)
        notebook = nbformat.reads(disease_notebook(name), as_version=4)
        return {"name": name, "path": path, "type": "notebook", "format": "json", "content": notebook}
