"""How long the requests of lagwatch's page take. `python -m bench.api` has many clients ask about one large group."""

import contextlib
import http.client
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from bench.running import cpu_seconds, peak_memory
from bench.shapes import Crowd, LargeCluster, group_name
from bench.tables import print_table
from rig import Cluster, KafkaError, Lagwatch, eventually, wait_until

_REQUESTS = {
    "overview": "groups?history=true&limit=50&sort=trouble",
    "search": "groups?history=true&limit=50&sort=trouble&search=service-0001",
    "group": f"group?name={group_name(0)}&limit=50",
    "health": "clusters",
}

_MEMBERS, _PARTITIONS, _CLIENTS, _ROUNDS = 5000, 1000, 100, 5
_ABOUT_THE_GROUP = {
    "every member": "group?name=crowd",
    "as the page asks": "group?name=crowd&sort=trouble&limit=50&member_sort=trouble&member_limit=20",
}


def median_seconds(action: Callable[[], object], runs: int, budget: float = 10) -> float:
    """No run begins after `budget` seconds."""
    times: list[float] = []
    while len(times) < runs and sum(times) < budget:
        began = time.perf_counter()
        action()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def print_api_times(title: str, kafka: LargeCluster, crowd: Crowd) -> None:
    crowd.move()
    with Lagwatch(kafka, interval=None) as lagwatch:
        lagwatch.wait_polls(2)
        wait_until(lambda: lagwatch.api(_REQUESTS["group"])["lag"] is not None, "the group's lag")
        times = [median_seconds(lambda path=path: lagwatch.get(f"/api/v1/{path}"), 25) for path in _REQUESTS.values()]
    crowd.rest()
    print_table(
        f"Milliseconds for a request of the page: {title}", list(_REQUESTS), [[f"{1000 * s:.1f}" for s in times]]
    )


def _ask(port: int, path: str) -> float | None:
    """Seconds for a whole answer on a new connection, or None if there was none."""
    began = time.perf_counter()
    with (
        contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection,
        contextlib.suppress(OSError, http.client.HTTPException),
    ):
        connection.request("GET", f"/api/v1/{path}")
        response = connection.getresponse()
        if response.read() and response.status == 200:
            return time.perf_counter() - began
    return None


def _under_load(kafka: Cluster, path: str) -> list[str]:
    with Lagwatch(kafka, interval="2s") as lagwatch, ThreadPoolExecutor(_CLIENTS) as clients:
        lagwatch.wait_polls(3)
        wait_until(lambda: lagwatch.api("groups")["groups"][0]["member_count"] == _MEMBERS, "the members")
        memory, cpu = peak_memory(lagwatch), cpu_seconds(lagwatch)
        times = list(clients.map(lambda _: _ask(lagwatch.port, path), range(_CLIENTS * _ROUNDS)))
        cpu = cpu_seconds(lagwatch) - cpu
        return [
            f"{times.count(None)} of {len(times)}",
            f"{len(lagwatch.get(f'/api/v1/{path}').body) / 1000:.0f}",
            f"{1000 * cpu / len(times):.1f}",
            f"{max(filter(None, times)):.1f}",
            f"{memory / 1e6:.0f}",
            f"{peak_memory(lagwatch) / 1e6:.0f}",
        ]


def main() -> None:
    # The members send no heartbeats, and the record of their assignments is large.
    properties = {"group.max.session.timeout.ms": 86_400_000, "message.max.bytes": 16 << 20}
    with Cluster(properties=properties, jvm_options=["-Xmx2g"], driver_jvm_options=["-Xmx2g"]) as kafka:
        topic = kafka.create_topic("orders", _PARTITIONS)
        eventually(lambda: kafka.commit("crowd", {(topic, 0): 0}), tolerate=KafkaError)
        group = {"name": "crowd", "topics": [topic], "members": _MEMBERS}
        with Crowd(kafka.driver, "crowd", topics=[topic], groups=[group], protocol="classic", timeout=600):
            print_table(
                f"{_CLIENTS} clients at once, on a group of {_MEMBERS:,} members and {_PARTITIONS:,} partitions",
                ["", "Failed", "kB", "CPU ms each", "Slowest s", "Peak MB before", "Peak MB"],
                [[name, *_under_load(kafka, path)] for name, path in _ABOUT_THE_GROUP.items()],
            )


if __name__ == "__main__":
    main()
