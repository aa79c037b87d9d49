"""A small shop on a real Kafka, watched by lagwatch until Ctrl-C. Other options go to lagwatch."""

import argparse
import contextlib
import os
import signal
import time
from typing import NoReturn

from rig import Cluster, Lagwatch
from rig.lagwatch import BINARY
from rig.processes import free_port, port_is_free

_USUAL_PORT = 9308
_STALL_AFTER = "20s"
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

_GUIDE = """
lagwatch is watching a real Kafka at {kafka}.

  Page      {url}/
  Metrics   {url}/metrics
  Terminal  {binary} describe --kafka.server={kafka}

  checkout         healthy      keeps up with orders
  fraud-check      slow         reads payments at half the rate they arrive
  search-indexer   slow member  one of its two members reads products too slowly
  notifier         hot key      most messages go to one partition
  email-sender     stuck        still a member, but reads no orders
  invoice-export   dead         left an hour ago
  thumbnails       a queue      a share group: three workers on one partition keep up
  recommendations  rebalancing  keeps up, but its count of rebalances climbs

Verdicts on the stuck and the dead group take {stall_after}. Ctrl-C stops everything."""


def open_shop(kafka: Cluster) -> None:
    for topic, partitions in {"orders": 6, "payments": 1, "clicks": 4, "uploads": 1}.items():
        kafka.create_topic(topic, partitions)

    # The past hour's payments, which invoice-export stopped reading at the first.
    now = int(time.time() * 1000)
    kafka.produce("payments", timestamps=range(now - 3_600_000, now, 1000))
    kafka.commit("invoice-export", {("payments", 0): 1})
    kafka.commit("fraud-check", {("payments", 0): kafka.offsets("payments")[0]})
    kafka.commit("email-sender", dict.fromkeys(kafka.partitions("orders"), 0))

    for topic, rate in {"orders": 30, "payments": 10, "clicks": 40, "uploads": 5}.items():
        kafka.traffic(topic, rate)
    for number in (1, 2):
        kafka.consumer("checkout", "orders", protocol="consumer", client_id=f"checkout-{number}", commit_every=0.5)
    kafka.consumer("fraud-check", "payments", client_id="fraud-check-1", rate=5)
    kafka.consumer("email-sender", "orders", client_id="email-sender-1", paused=True)
    kafka.consumer("recommendations", "clicks", client_id="recommendations-1", commit_every=0.5)
    _start_uneven_groups(kafka)
    kafka.start_share_group("thumbnails", "uploads")
    for number in (1, 2, 3):
        kafka.share_consumer("thumbnails", "uploads", properties={"client.id": f"thumbnails-{number}"})
    for group, members in {"checkout": 2, "fraud-check": 1, "email-sender": 1, "recommendations": 1}.items():
        kafka.wait_for_group(group, members=members)


def _start_uneven_groups(kafka: Cluster) -> None:
    kafka.traffic(kafka.create_topic("products", 4), 24)
    # Traffic keeps to the partitions that it began with.
    kafka.traffic(kafka.create_topic("messages"), 60)
    kafka.grow_topic("messages", 4)
    kafka.traffic("messages", 12)
    # With small fetches a member's partitions take turns within seconds.
    nimble = {"max.poll.records": 2, "max.partition.fetch.bytes": 300}
    for group, topic, rates in [("search-indexer", "products", (40, 5)), ("notifier", "messages", (40, 40))]:
        for number, rate in enumerate(rates, start=1):
            kafka.consumer(group, topic, client_id=f"{group}-{number}", rate=rate, commit_every=0.5, properties=nimble)
        kafka.wait_for_group(group, members=2)


def keep_rebalancing(kafka: Cluster, lagwatch: Lagwatch) -> NoReturn:
    while True:
        with kafka.scope():
            kafka.consumer("recommendations", "clicks", client_id="recommendations-2", commit_every=0.5)
            time.sleep(3)
        time.sleep(3)
        lagwatch.require_running()


def stop(*_: object) -> NoReturn:
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)  # A second Ctrl-C must not cut the clean-up short.
    raise KeyboardInterrupt


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, help=f"for lagwatch; by default {_USUAL_PORT}, or another if that is taken")
    parser.add_argument("--stall-after", default=_STALL_AFTER)
    options, for_lagwatch = parser.parse_known_args()
    for_lagwatch.append(f"--status.stall-after={options.stall_after}")
    for number in _STOP_SIGNALS:
        signal.signal(number, stop)

    print("Starting Kafka...", flush=True)
    with contextlib.suppress(KeyboardInterrupt), Cluster() as kafka:
        open_shop(kafka)
        port = options.port or (_USUAL_PORT if port_is_free(_USUAL_PORT) else free_port())
        with Lagwatch(kafka, *for_lagwatch, interval="2s", port=port) as lagwatch:
            lagwatch.wait_for("lagwatch_up", 1)
            places = {"kafka": kafka.bootstrap, "url": lagwatch.url, "binary": os.path.relpath(BINARY)}
            print(_GUIDE.format(**places, stall_after=options.stall_after), flush=True)
            keep_rebalancing(kafka, lagwatch)
    print("\nStopped.")


if __name__ == "__main__":
    main()
