"""Downloads and builds that are done once, under .cache/."""

import fcntl
import hashlib
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from rig.processes import ROOT

CACHE = ROOT / ".cache"


def cached(folder: str, name: str, inputs: Iterable[Path], build: Callable[[Path], None]) -> Path:
    """A directory that `build` fills once per content of `inputs`, however many processes ask."""
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in inputs)).hexdigest()[:12]
    target = CACHE / folder / f"{name}-{digest}"
    if target.exists():
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    with (target.parent / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not target.exists():
            partial = target.parent / "partial"
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            build(partial)
            partial.rename(target)
    return target
