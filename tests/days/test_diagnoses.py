"""A slice of `make diagnoses` and of `make scaling`. The seeds are fixed, so the results are too."""

from collections import Counter

import pytest

from days import scaling
from days.diagnoses import HINDRANCES, MOST_WRONG, cases_of, tally

OTHER_CAUSES = {"no_members", "unread_partition", "rebalancing", "producer_surge", "slow_group"}


@pytest.fixture(scope="module")
def cases():
    """To look into a failure: PYTHONPATH=tests python -m days.diagnoses --misses"""
    return cases_of(1)


def test_every_cause_is_found(cases):
    assert {case.cause for case in cases if case.verdict == "right"} == HINDRANCES | OTHER_CAUSES


def test_few_diagnoses_are_undetermined_and_hardly_any_wrong(cases):
    total = tally(cases)

    assert total["scored"] > 250
    assert total["right"] >= 0.93 * total["scored"]  # One cluster strays a point or two from the mean.
    assert total["wrong"] < MOST_WRONG * total["scored"]
    assert total["changed"] < 0.02 * total["scored"]


def test_members_are_not_asked_for_where_they_would_not_help(cases):
    hindered = [case for case in cases if case.cause in HINDRANCES]

    assert sum(case.asked_for_more for case in hindered) < 0.02 * len(hindered)


def test_an_autoscaler_settles_and_holds_the_target():
    """To look into a failure: PYTHONPATH=tests python -m days.scaling --seed=SEED --explain"""
    total = sum((scaling.judge(scaling.play(seed)) for seed in range(1, 9)), Counter())

    assert total["ups"] > 20 and total["downs"] > 20
    assert total["hunts"] <= 1
    assert total["settled"] >= total["steps"] - 2
    assert total["from zero"] > 0 and total["left stopped"] == 0
    assert total["late"] < 0.005 * total["minutes"]
    assert total["replicas"] < 2 * total["fewest"]
