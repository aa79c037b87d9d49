import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest

from rig.processes import ROOT


@pytest.fixture(scope="session")
def run() -> Callable[..., str]:
    """Runs a command at the top of the checkout. It must succeed; returns its output."""

    def run(*command: str | Path) -> str:
        result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=300, check=False)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    return run
