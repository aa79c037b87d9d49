"""Headless Chromium and Firefox, driven through WebDriver."""

import base64
import contextlib
import json
import os
import shlex
import shutil
import signal
import tempfile
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any, Self

from rig.processes import Process, free_port
from rig.waiting import eventually, wait_until
from rig.web import DIRECT

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
CHROMEDRIVER = shutil.which("chromedriver")
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
GECKODRIVER = shutil.which("geckodriver")

# WebDriver's codes for keys.
TAB, ENTER, ESCAPE, LEFT = "\ue004", "\ue007", "\ue00c", "\ue012"

_CHROMIUM_FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-dev-shm-usage"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-proxy-server"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--remote-debugging-pipe",  # The browser ends when its driver does, however that ends.
    *(["--no-sandbox"] if os.geteuid() == 0 else []),  # As root it starts no other way.
]

_FIREFOX_PREFERENCES = {
    # It resolves no name and uses no proxy, so it reaches only the addresses that a test gives it.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.connectivity-service.enabled": False,
    "network.captive-portal-service.enabled": False,
    # Fewer processes start sooner.
    "fission.autostart": False,
    "dom.ipc.processPrelaunch.enabled": False,
}

# Where an element is once it is in view: `across` is a share of its width.
_POINT = """const [selector, across] = arguments;
const element = document.querySelector(selector);
element.scrollIntoView({block: "center"});
const box = element.getBoundingClientRect();
return {x: Math.round(box.left + across * box.width), y: Math.round(box.top + box.height / 2)};"""


class Browser:
    """What both engines can do. `with` starts one of the classes below."""

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as undo:
            directory = Path(tempfile.mkdtemp(prefix="lagwatch-browser-"))
            undo.callback(shutil.rmtree, directory, ignore_errors=True)
            port = free_port()
            command, wanted = self._launch(port, directory)
            variables = os.environ | {"HOME": str(directory)}
            driver = undo.enter_context(Process(command, directory / "driver.log", env=variables))
            undo.callback(os.killpg, driver.pid, signal.SIGKILL)
            driver.wait_for_port(port)
            self._url = f"http://127.0.0.1:{port}/session"
            self._url += "/" + self._call("", capabilities={"alwaysMatch": wanted})["sessionId"]
            self._undo = undo.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._undo.close()

    def open(self, url: str) -> None:
        self._call("/url", url=url)

    def back(self) -> None:
        self._call("/back")

    def reload(self) -> None:
        self._call("/refresh")

    def run(self, script: str, *args: object) -> Any:
        """The body of a function, run in the page."""
        return self._call("/execute/sync", script=script, args=args)

    def each(self, selector: str, expression: str) -> list[Any]:
        """The value of `expression` for each matching element, `e`."""
        return self.run(f"return [...document.querySelectorAll(arguments[0])].map((e) => {expression})", selector)

    def texts(self, selector: str) -> list[str]:
        """What each matching element shows."""
        return self.each(selector, "e.innerText")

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
        """Takes the mouse away afterwards, since the page holds still under it."""
        [element] = self._call("/element", using="css selector", value=selector).values()
        self._call(f"/element/{element}/click")
        self.point_away()

    def type(self, selector: str, text: str) -> None:
        """In place of what the field holds."""
        self.each(selector, "[e.focus(), e.select()]")
        self.press(text)

    def select(self, selector: str) -> str:
        """Selects an element's text as soon as there is one, and returns that."""
        select = "getSelection().selectAllChildren(e) ?? String(getSelection())"
        return wait_until(lambda: self.each(selector, select), selector)[-1]

    def press(self, keys: str) -> None:
        strokes = [{"type": stroke, "value": key} for key in keys for stroke in ("keyDown", "keyUp")]
        self._call("/actions", actions=[{"type": "key", "id": "keyboard", "actions": strokes}])

    def point_at(self, selector: str, across: float = 0.5) -> dict[str, int]:
        """Returns where the mouse then is."""
        point = self.run(_POINT, selector, across)
        self._point("mouse", {"type": "pointerMove", **point})
        return point

    def point_away(self) -> None:
        self._point("mouse", {"type": "pointerMove", "x": 1, "y": 1})

    def tap(self, selector: str, across: float = 0.5) -> None:
        move = {"type": "pointerMove", **self.run(_POINT, selector, across)}
        self._point("touch", move, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0})

    def screenshot(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(self._send(urllib.request.Request(self._url + "/screenshot"))))

    def emulate(self, width: int = 1280, height: int = 800) -> None:
        """A window is at least 500 wide."""
        self._call("/window/rect", width=width, height=height)

    def complaints(self) -> list[str]:
        """The console's warnings and errors since the last call, where the driver tells them."""
        return []

    def _launch(self, port: int, directory: Path) -> tuple[list[str], dict[str, object]]:
        """The driver's command, and the session's capabilities."""
        raise NotImplementedError

    def _point(self, device: str, *steps: dict[str, object]) -> None:
        pointer = {"type": "pointer", "id": device, "parameters": {"pointerType": device}, "actions": steps}
        self._call("/actions", actions=[pointer])

    def _call(self, path: str, **body: object) -> Any:
        headers = {"Content-Type": "application/json"}
        return self._send(urllib.request.Request(self._url + path, json.dumps(body).encode(), headers))

    def _send(self, request: urllib.request.Request) -> Any:
        try:
            with DIRECT.open(request, timeout=180) as response:
                return json.load(response)["value"]
        except urllib.error.HTTPError as refusal:
            with refusal:
                raise RuntimeError(json.load(refusal)["value"]["message"]) from None


class Chromium(Browser):
    def emulate(self, width: int = 1280, height: int = 800, *, scheme: str = "light") -> None:
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.devtools("Emulation.setDeviceMetricsOverride", **size)
        self.devtools("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])

    def complaints(self) -> list[str]:
        """A breach of the security policy is one."""
        return [entry["message"] for entry in self._call("/se/log", type="browser")]

    def devtools(self, command: str, **params: object) -> Any:
        return self._call("/goog/cdp/execute", cmd=command, params=params)

    def _launch(self, port: int, directory: Path) -> tuple[list[str], dict[str, object]]:
        options = {"binary": CHROMIUM, "args": [*_CHROMIUM_FLAGS, f"--user-data-dir={directory}/profile"]}
        wanted = {"goog:chromeOptions": options, "goog:loggingPrefs": {"browser": "WARNING"}}
        return [CHROMEDRIVER, f"--port={port}"], wanted


class Firefox(Browser):
    def _launch(self, port: int, directory: Path) -> tuple[list[str], dict[str, object]]:
        command = [GECKODRIVER, f"--port={port}", f"--websocket-port={free_port()}", f"--profile-root={directory}"]
        # It must end when its driver does, however that ends.
        launcher = directory / "firefox"
        launcher.write_text(f'#!/bin/sh\nexec setpriv --pdeathsig KILL {shlex.quote(FIREFOX)} "$@"\n')
        launcher.chmod(0o700)
        options = {"binary": str(launcher), "args": ["--headless"], "prefs": _FIREFOX_PREFERENCES}
        return command, {"moz:firefoxOptions": options}
