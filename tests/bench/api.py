"""How long the requests of lagwatch's page take."""

import statistics
import time
from collections.abc import Callable

from bench.shapes import Crowd, LargeCluster, group_name
from bench.tables import print_table
from rig import Lagwatch, wait_until

_REQUESTS = {
    "overview": "groups?history=true&limit=50",
    "search": "groups?history=true&limit=50&search=service-0001",
    "group": f"group?name={group_name(0)}&limit=50",
    "health": "clusters",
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
