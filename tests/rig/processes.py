"""Child processes that cannot outlive the rig, and ports for them."""

import contextlib
import random
import signal
import socket
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Self

from rig.waiting import eventually

ROOT = Path(__file__).resolve().parents[2]

# The kernel sends the parent-death signal when the forking *thread* ends, so one lasting thread forks.
_forker = ThreadPoolExecutor(max_workers=1)
_port_claims: list[socket.socket] = []


def port_is_free(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True


def free_port() -> int:
    """A loopback port that stays ours until this process ends, also while nothing listens on it."""
    while True:
        # Below the range that the kernel hands to outgoing connections.
        port = random.SystemRandom().randrange(10000, 32000)
        claim = socket.socket(socket.AF_UNIX)
        with contextlib.suppress(OSError):
            claim.bind(f"\0lagwatch-rig-port-{port}")  # Keeps other rigs off it.
            if port_is_free(port):
                _port_claims.append(claim)
                return port
        claim.close()


class Process:
    """A child whose output is appended to `log_path`. The kernel kills it if the rig dies first.

    stderr: a descriptor for its standard error, in place of the log.
    """

    def __init__(
        self,
        command: Sequence[str | Path],
        log_path: Path,
        *,
        env: Mapping[str, str] | None = None,
        piped: bool = False,
        stderr: int | None = None,
    ) -> None:
        self.log_path = log_path
        with log_path.open("ab") as log:
            self.popen = _forker.submit(
                subprocess.Popen,
                ["setpriv", "--pdeathsig", "KILL", *command],
                stdin=subprocess.PIPE if piped else subprocess.DEVNULL,
                stdout=subprocess.PIPE if piped else log,
                stderr=log if stderr is None else stderr,
                env=env,
                start_new_session=True,  # Ctrl-C reaches only the rig, which stops things in order.
            ).result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    @property
    def pid(self) -> int:
        return self.popen.pid

    @property
    def running(self) -> bool:
        return self.popen.poll() is None

    @property
    def log(self) -> str:
        return self.log_path.read_text(errors="replace")

    def require_running(self) -> None:
        """Raises, with the end of the log, an error that no wait tolerates."""
        if not self.running:
            raise RuntimeError(f"{self.log_path.stem} ended with status {self.popen.returncode}:\n{self.log[-6000:]}")

    def wait_for_port(self, port: int) -> None:
        def connect() -> None:
            self.require_running()
            socket.create_connection(("127.0.0.1", port), timeout=5).close()

        eventually(connect, timeout=180, tolerate=OSError)

    def send_signal(self, number: int) -> None:
        self.popen.send_signal(number)

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        self.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.send_signal(signal.SIGCONT)

    def stop(self, timeout: float = 60) -> int:
        """Sends SIGTERM and returns the exit status. Raises if that takes over `timeout` seconds."""
        self.send_signal(signal.SIGTERM)
        try:
            return self.popen.wait(timeout)
        finally:
            self.kill()

    def kill(self) -> None:
        self.popen.kill()
        self.popen.wait()
