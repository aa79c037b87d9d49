"""The program under test: $LAGWATCH_BINARY, or else build/lagwatch."""

import contextlib
import json
import os
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from rig import sanitizers, web
from rig.cluster import Cluster
from rig.exposition import Metrics
from rig.processes import ROOT, Process, free_port
from rig.waiting import TIMEOUT, eventually

BINARY = Path(os.environ.get("LAGWATCH_BINARY", ROOT / "build" / "lagwatch")).absolute()


def environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """Ours, without anything that would configure lagwatch behind a test's back."""
    inherited = {key: value for key, value in os.environ.items() if not key.startswith(("LAGWATCH_", "SASL_", "AWS_"))}
    ours = {"AWS_EC2_METADATA_DISABLED": "true", "TSAN_OPTIONS": sanitizers.TSAN_OPTIONS}
    return inherited | ours | dict(extra or {})


def _check_sanitizers(log: str, binary: Path) -> None:
    if reports := sanitizers.reports(log, binary.name):
        raise RuntimeError("\n".join([f"a sanitizer objects to {binary}:", *reports[:3], "The log ends:", log[-8000:]]))


def run_lagwatch(*args: str | Path, env: Mapping[str, str] | None = None) -> subprocess.CompletedProcess[str]:
    """Runs a command that ends by itself, such as `describe`."""
    result = subprocess.run(
        [BINARY, *args], env=environment(env), capture_output=True, text=True, timeout=120, check=False
    )
    _check_sanitizers(result.stderr, BINARY)  # Their exit status is also that of an ordinary failure.
    return result


class Lagwatch(Process):
    """A serving lagwatch, already listening on a free port. Leaving `with` raises if a sanitizer has objected.

    kafka: a cluster or its address; None if `args` name one some other way.
    interval: for --poll.interval, unless `args` hold that flag; None leaves it out.
    launcher: a command that sets something up and then executes lagwatch, such as prlimit.
    """

    def __init__(
        self,
        kafka: Cluster | str | None,
        *args: str | Path,
        interval: str | None = "400ms",
        env: Mapping[str, str] | None = None,
        binary: Path = BINARY,
        port: int | None = None,
        launcher: Sequence[str] = (),
        stderr: int | None = None,
    ) -> None:
        self._binary = binary
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        # For an endpoint behind TLS or a password, change `url` and these.
        self.opener = web.DIRECT
        self.headers: dict[str, str] = {}
        command = [*launcher, binary, f"--web.listen-address=127.0.0.1:{self.port}", *args]
        if kafka is not None:
            command.append(f"--kafka.server={kafka.bootstrap if isinstance(kafka, Cluster) else kafka}")
        if interval and not any(str(arg).startswith("--poll.interval") for arg in args):
            command.append(f"--poll.interval={interval}")
        log_path = Path(tempfile.mkdtemp(prefix="lagwatch-")) / "lagwatch.log"
        super().__init__(command, log_path, env=environment(env), stderr=stderr)
        with contextlib.ExitStack() as undo:
            undo.push(self)
            self.wait_for_port(self.port)
            undo.pop_all()

    def __exit__(self, *_: object) -> None:
        self.kill()
        log = self.log
        shutil.rmtree(self.log_path.parent)
        _check_sanitizers(log, self._binary)

    def get(self, path: str, headers: Mapping[str, str] | None = None) -> web.Response:
        self.require_running()
        return web.get(self.url + path, self.headers | dict(headers or {}), self.opener)

    def api(self, path: str) -> Any:
        """The JSON at /api/v1/`path`."""
        return json.loads(self._body(f"/api/v1/{path}"))

    def metrics(self) -> Metrics:
        return Metrics(self._body("/metrics").decode())

    def eventually(self, check: Callable[[Metrics], object], *, timeout: float = TIMEOUT) -> Metrics:
        """The first page on which `check` neither fails an assertion nor returns False."""
        __tracebackhide__ = True

        def attempt() -> Metrics:
            __tracebackhide__ = True
            page = self.metrics()
            assert check(page) is not False, "the condition is false"
            return page

        return eventually(attempt, timeout=timeout)

    def wait_for(self, name: str, value: float | None, /, *, timeout: float = TIMEOUT, **labels: object) -> Metrics:
        """The first page on which one series has `value`; None waits for it to be absent."""
        __tracebackhide__ = True

        def check(page: Metrics) -> None:
            found = page.value(name, **labels)
            assert found == value, f"{name}{labels} is {found}, not {value}"

        return self.eventually(check, timeout=timeout)

    def wait_polls(self, count: int = 2, *, timeout: float = TIMEOUT, **labels: object) -> Metrics:
        """The page after `count` more polls. The second is the first that surely began after this call."""
        __tracebackhide__ = True

        def polls(page: Metrics) -> float:
            return min((sample.value for sample in page.select("lagwatch_polls_total", **labels)), default=0)

        target = polls(self.metrics()) + count

        def check(page: Metrics) -> None:
            assert polls(page) >= target, f"{polls(page):g} polls have ended, not {target:g}"

        return self.eventually(check, timeout=timeout)

    @contextlib.contextmanager
    def watching(self, check: Callable[[Metrics], object]) -> Iterator[None]:
        """Holds every page served during the block to `check`, as eventually() does the last."""
        ended = threading.Event()

        def watch() -> None:
            while True:
                last = ended.wait(0.1)
                self.eventually(check, timeout=0)
                if last:
                    return

        with ThreadPoolExecutor(max_workers=1) as pool:
            watcher = pool.submit(watch)
            try:
                yield
            finally:
                ended.set()
                watcher.result()

    def complaints(self) -> list[str]:
        """The warnings and errors in a logfmt log."""
        return [line for line in self.log.splitlines() if "level=warn" in line or "level=error" in line]

    def _body(self, path: str) -> bytes:
        response = self.get(path)
        assert response.status == 200, f"{path} gave {response.status}: {response.body[:200]!r}"
        return response.body
