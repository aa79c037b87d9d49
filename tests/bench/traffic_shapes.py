"""Shapes of traffic: a day of history to write with past timestamps, and the same in small for the present."""

import math
import random
from collections.abc import Callable, Iterator
from typing import NamedTuple

DAY = 86400


class Shape(NamedTuple):
    ages: Callable[[random.Random], Iterator[float]]  # Of the history's records in seconds, oldest first.
    live: Callable[[int], int]  # How many records to write in the nth step of two seconds.


def _arrivals(rng: random.Random, mean_gap: Callable[[float], float]) -> Iterator[float]:
    age = float(DAY)
    while age > 0:
        yield age
        age -= rng.expovariate(1 / mean_gap(age))


def _steady(rng: random.Random) -> Iterator[float]:
    return _arrivals(rng, lambda _: 15)


def _bursty(rng: random.Random) -> Iterator[float]:
    """About every half hour, 100 records in two seconds."""
    bursts = _arrivals(rng, lambda _: 1800)
    return iter(sorted((age + rng.uniform(0, 2) for age in bursts for _ in range(100)), reverse=True))


def _daily(rng: random.Random) -> Iterator[float]:
    """The peak is a hundred times the trough."""
    phase = rng.uniform(0, math.tau)
    return _arrivals(rng, lambda age: 50 * 10 ** math.sin(phase + math.tau * age / DAY))


def _idle(rng: random.Random) -> Iterator[float]:
    return _arrivals(rng, lambda _: 1800)


def superseded_keys(rng: random.Random, count: int) -> list[str]:
    """Runs of one key, of which compaction leaves gaps of about half an hour, between runs of unique ones."""
    keys, superseded = [], False
    for index in range(count):
        superseded ^= rng.random() < 1 / 120
        keys.append("superseded" if superseded else str(index))
    return keys


SHAPES = {
    "steady": Shape(_steady, lambda _: 10),
    "bursty": Shape(_bursty, lambda tick: 200 if tick % 29 == 0 else 0),
    "daily cycle": Shape(_daily, lambda tick: round(10 * 10 ** math.sin(math.tau * tick / 60))),
    "idle": Shape(_idle, lambda tick: int(tick % 47 == 0)),
    "compacted": Shape(_steady, lambda _: 10),
}
