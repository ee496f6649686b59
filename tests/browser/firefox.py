"""Firefox as it is installed, which Playwright cannot drive, through Mozilla's Marionette."""

import json
import subprocess
from contextlib import contextmanager

from marionette_driver.marionette import Marionette

from tests.browser import launch


@contextmanager
def firefox(profile, downloads):
    """A headless browser that can look up no name, and so reaches only 127.0.0.1."""
    preferences = {
        "marionette.port": 0,
        "network.dns.disabled": True,
        "network.proxy.type": 0,
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
    }
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in preferences.items()]
    (profile / "user.js").write_text("\n".join(lines))
    command = [launch.find_firefox(), "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            note = profile / "MarionetteActivePort"
            port = launch.wait_until(lambda: note.exists() and note.read_text(), "Firefox")
            driver = Marionette(host="127.0.0.1", port=int(port))
            driver.start_session({"strictFileInteractability": False})
            driver.set_window_rect(width=1366, height=900)
            driver.timeout.implicit = launch.PATIENCE / 2
            yield driver
            driver.delete_session()
        finally:
            process.terminate()
