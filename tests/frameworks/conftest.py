"""The frameworks themselves, run by `make framework-test`."""

import contextlib
import itertools
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import pytest

from rig import Process
from rig.jars import framework_java


@pytest.fixture
def launch(tmp_path: Path) -> Iterator[Callable[..., Process]]:
    """Starts a class from rig/frameworks/FOLDER. The end of its log is shown if the test fails."""
    serial = itertools.count(1)
    with contextlib.ExitStack() as running:

        def start(folder: str, main: str, *args: object, options: Sequence[str] = ()) -> Process:
            command = framework_java(folder, [f"-Djava.io.tmpdir={tmp_path}", *options], main)
            log = tmp_path / f"{main}-{next(serial)}.log"
            process = Process([*command, *map(str, args)], log, env=os.environ | {"SPARK_LOCAL_IP": "127.0.0.1"})
            running.callback(lambda: print(process.log[-4000:]))
            return running.enter_context(process)

        yield start
