"""Headless Chromium, driven through ChromeDriver."""

import base64
import contextlib
import json
import os
import shutil
import signal
import tempfile
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any, Self

from rig.processes import Process, free_port
from rig.waiting import eventually
from rig.web import DIRECT

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
CHROMEDRIVER = shutil.which("chromedriver")

# WebDriver's codes for keys.
TAB, ENTER, LEFT = "\ue004", "\ue007", "\ue012"

_FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-dev-shm-usage"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-proxy-server"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--remote-debugging-pipe",  # The browser ends when its driver does, however that ends.
    *(["--no-sandbox"] if os.geteuid() == 0 else []),  # As root it starts no other way.
]


class Browser:
    def __enter__(self) -> Self:
        with contextlib.ExitStack() as undo:
            directory = Path(tempfile.mkdtemp(prefix="lagwatch-browser-"))
            undo.callback(shutil.rmtree, directory, ignore_errors=True)
            port = free_port()
            driver = undo.enter_context(Process([CHROMEDRIVER, f"--port={port}"], directory / "chromedriver.log"))
            undo.callback(os.killpg, driver.pid, signal.SIGKILL)
            driver.wait_for_port(port)
            self._url = f"http://127.0.0.1:{port}/session"
            wanted = {
                "goog:chromeOptions": {"binary": CHROMIUM, "args": [*_FLAGS, f"--user-data-dir={directory}/profile"]},
                "goog:loggingPrefs": {"browser": "WARNING"},
            }
            self._url += "/" + self._call("", capabilities={"alwaysMatch": wanted})["sessionId"]
            self._undo = undo.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._undo.close()

    def open(self, url: str) -> None:
        self._call("/url", url=url)

    def back(self) -> None:
        self._call("/back")

    def run(self, script: str, *args: object) -> Any:
        """The body of a function, run in the page."""
        return self._call("/execute/sync", script=script, args=args)

    def texts(self, selector: str) -> list[str]:
        """What each matching element shows."""
        return self.run("return [...document.querySelectorAll(arguments[0])].map((e) => e.innerText)", selector)

    def wait_for(self, selector: str, texts: list[str]) -> None:
        __tracebackhide__ = True

        def check() -> None:
            assert (found := self.texts(selector)) == texts, f"{selector} shows {found}, not {texts}"

        eventually(check)

    def wait_for_words(self, selector: str, words: str) -> None:
        __tracebackhide__ = True

        def check() -> None:
            assert words in (found := "\n".join(self.texts(selector))), f"{selector} shows {found!r}, not {words!r}"

        eventually(check)

    def click(self, selector: str) -> None:
        [element] = self._call("/element", using="css selector", value=selector).values()
        self._call(f"/element/{element}/click")

    def press(self, keys: str) -> None:
        strokes = [{"type": stroke, "value": key} for key in keys for stroke in ("keyDown", "keyUp")]
        self._call("/actions", actions=[{"type": "key", "id": "keyboard", "actions": strokes}])

    def emulate(self, width: int = 1280, height: int = 800, *, scheme: str = "light") -> None:
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.devtools("Emulation.setDeviceMetricsOverride", **size)
        self.devtools("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])

    def screenshot(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(self.devtools("Page.captureScreenshot")["data"]))

    def complaints(self) -> list[str]:
        """The console's warnings and errors since the last call. A breach of the security policy is one."""
        return [entry["message"] for entry in self._call("/se/log", type="browser")]

    def devtools(self, command: str, **params: object) -> Any:
        return self._call("/goog/cdp/execute", cmd=command, params=params)

    def _call(self, path: str, **body: object) -> Any:
        request = urllib.request.Request(self._url + path, json.dumps(body).encode())
        try:
            with DIRECT.open(request, timeout=180) as response:
                return json.load(response)["value"]
        except urllib.error.HTTPError as refusal:
            with refusal:
                raise RuntimeError(json.load(refusal)["value"]["message"]) from None
