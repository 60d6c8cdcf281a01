"""Starts a private JupyterLab server, and opens and runs notebooks in it."""

import json
import os
import secrets
import subprocess
import sys
import time
from pathlib import Path

import nbformat
from playwright.sync_api import expect

SCREEN = {"width": 1366, "height": 768}
PATIENCE = 180_000  # milliseconds; the first run of a cell may compile kernels on a busy machine

_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "docmanager-extension/plugin": {"autosave": False},
    "apputils-extension/themes": {"adaptive-theme": True},
    "notebook-extension/tracker": {"windowingMode": "none"},  # keeps every cell in the page
}

# Delays every message between the page and the kernel, in order, by window.oneWayDelay.
_SLOW_LINK = """
window.oneWayDelay = 0;
const later = (action) => window.oneWayDelay ? setTimeout(action, window.oneWayDelay) : action();
window.WebSocket = class extends WebSocket {
  send(data) { later(() => super.send(data)); }
  set onmessage(handler) { super.onmessage = (event) => later(() => handler(event)); }
};
"""


class Lab:
    """A context in which the server runs. `root` is the folder that it serves."""

    def __init__(self, browser, folder):
        self._browser = browser
        self._folder = Path(folder)
        self.root = self._folder / "notebooks"
        self._token = secrets.token_hex(16)
        self._page = None

    def __enter__(self):
        self.root.mkdir(parents=True, exist_ok=True)
        for name, values in _SETTINGS.items():
            path = self._folder / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(values), encoding="utf-8")
        # The kernel should behave as it does for a learner, who is not running pytest.
        environment = {key: value for key, value in os.environ.items() if "PYTEST" not in key}
        for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
            environment[name] = str(self._folder / name.lower())
        environment["JUPYTERLAB_SETTINGS_DIR"] = str(self._folder / "settings")
        environment["JUPYTERLAB_WORKSPACES_DIR"] = str(self._folder / "workspaces")
        environment["JUPYTER_TOKEN"] = self._token
        command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"]
        command += ["--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"]
        command += ["--LabApp.extension_manager=readonly", str(self.root)]
        with (self._folder / "server.log").open("wb") as log:
            self._server = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
        try:
            self._url = self._wait_for_address()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        self._server.terminate()
        self._server.wait(60)

    def open(self, cells, *, dark=False):
        """Run these code cells in a new notebook, and return its page. The last page closes."""
        name = f"notebook-{secrets.token_hex(4)}.ipynb"
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c) for c in cells])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, self.root / name)
        return self.open_file(name, dark=dark)

    def open_file(self, name, *, dark=False, run=True):
        """Open a notebook that is in `root`, and return its page. The last page closes."""
        self._close_page()
        page = self._page = self._browser.new_page(
            viewport=SCREEN, color_scheme="dark" if dark else "light"
        )
        page.set_default_timeout(60_000)
        expect.set_options(timeout=30_000)
        page.add_init_script(_SLOW_LINK)
        page.goto(f"{self._url}lab/tree/{name}?reset&token={self._token}")
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status"
            " === 'idle'",
            timeout=PATIENCE,
        )
        page.locator("#jupyterlab-splash").wait_for(state="detached")
        if run:
            page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => {})")
            errors = page.locator("[data-mime-type='application/vnd.jupyter.error']")
            tracebacks = page.locator(".jp-OutputArea-output", has_text="Traceback")
            assert not errors.or_(tracebacks).all_inner_texts()
        return page

    def _close_page(self):
        if self._page is not None and not self._page.is_closed():
            self._page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
            self._page.close()

    def _wait_for_address(self):
        deadline = time.monotonic() + PATIENCE / 1000
        while time.monotonic() < deadline and self._server.poll() is None:
            for path in self._folder.glob("jupyter_runtime_dir/jpserver-*.json"):
                if text := path.read_text(encoding="utf-8"):
                    return json.loads(text)["url"]
            time.sleep(0.1)
        raise RuntimeError((self._folder / "server.log").read_text(encoding="utf-8"))
