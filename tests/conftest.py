"""Fixtures for every test that needs a broker or the built program."""

import contextlib
import itertools
import os
from collections.abc import Callable, Iterator
from typing import Any

import pytest

from rig import KAFKA_3, Cluster, Lagwatch
from rig.secured import Secured, secured_cluster
from rig.tap import Tap, TappedCluster

_serial = itertools.count(1)
_STARTED = pytest.StashKey[list[Lagwatch]]()


@pytest.fixture(scope="session")
def shared_kafka() -> Iterator[Cluster]:
    """One broker for all the tests of a worker: do it no harm, and expect others' groups on it."""
    with Cluster() as cluster:
        yield cluster


@pytest.fixture(scope="session")
def shared_kafka_3() -> Iterator[Cluster]:
    with Cluster(version=KAFKA_3) as cluster:
        yield cluster


@pytest.fixture(scope="session")
def secured(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Secured]:
    with secured_cluster(tmp_path_factory.mktemp("secured")) as cluster:
        yield cluster


@pytest.fixture
def kafka(shared_kafka: Cluster) -> Iterator[Cluster]:
    """The shared broker. The test's clients and topics are removed after it."""
    with shared_kafka.scope():
        yield shared_kafka


@pytest.fixture(params=["shared_kafka", "shared_kafka_3"], ids=["kafka4", "kafka3"])
def any_kafka(request: pytest.FixtureRequest) -> Iterator[Cluster]:
    """Like `kafka`, but runs the test on each supported major release."""
    cluster = request.getfixturevalue(request.param)
    with cluster.scope():
        yield cluster


@pytest.fixture(scope="session")
def shared_tapped() -> Iterator[TappedCluster]:
    """Like `shared_kafka`, behind a tap. A module that needs another cluster overrides this."""
    with TappedCluster() as cluster:
        yield cluster


@pytest.fixture
def tapped(shared_tapped: TappedCluster) -> Iterator[TappedCluster]:
    """Like `kafka`. Its taps are reset after the test."""
    with shared_tapped.scope():
        yield shared_tapped


@pytest.fixture
def tap(tapped: TappedCluster) -> Tap:
    """The first broker's."""
    return tapped.taps[1]


@pytest.fixture(scope="session")
def require() -> Callable[[str | None, str], str]:
    """Passes on the path of a program that `make` does not install. Without it a test is skipped, except in CI."""

    def check(path: str | None, name: str) -> str:
        if path is None:
            give_up = pytest.fail if "CI" in os.environ else pytest.skip
            give_up(f"needs {name}; see .ci/run")
        return path

    return check


@pytest.fixture(scope="session")
def unique() -> Callable[[str], str]:
    """Makes a name that no other test uses, nor begins with: unique("orders") is "orders-0007"."""
    return lambda stem: f"{stem}-{next(_serial):04}"


@pytest.fixture
def topic(kafka: Cluster, unique: Callable[[str], str]) -> str:
    return kafka.create_topic(unique("orders"))


@pytest.fixture
def group(unique: Callable[[str], str]) -> str:
    return unique("billing")


@pytest.fixture
def start_lagwatch(request: pytest.FixtureRequest) -> Iterator[Callable[..., Lagwatch]]:
    """Takes Lagwatch's arguments. A crash fails the test, and a failed test shows the log and page."""
    started = request.node.stash.setdefault(_STARTED, [])
    with contextlib.ExitStack() as running:

        def start(*args: Any, **options: Any) -> Lagwatch:
            started.append(running.enter_context(Lagwatch(*args, **options)))
            return started[-1]

        yield start
        for lagwatch in started:
            # A test that ended it has its status already. For the others this is also a test of shutdown.
            if lagwatch.popen.returncode is None:
                assert lagwatch.stop() == 0, lagwatch.log[-6000:]


@pytest.fixture
def connect(secured: Secured, start_lagwatch: Callable[..., Lagwatch]) -> Callable[..., Lagwatch]:
    """Like `start_lagwatch`, with a listener of the secured broker as the first argument."""
    return lambda listener, *args, **options: start_lagwatch(secured.kafka.address(listener), *args, **options)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Iterator[None]:
    report = yield
    if report.failed and report.when == "call":
        for lagwatch in item.stash.get(_STARTED, []):
            report.sections.append(("lagwatch's log", lagwatch.log[-6000:]))
            with contextlib.suppress(OSError, RuntimeError):
                lines = lagwatch.get("/metrics").body.decode(errors="replace").splitlines()
                shown = [line for line in lines if line.startswith(("kafka_consumergroup", "lagwatch_"))]
                report.sections.append(("lagwatch's metrics", "\n".join(shown[:150])))
    return report
