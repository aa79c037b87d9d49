"""Four eventful hours of one cluster. `make days` plays weeks."""

import pytest

from days.expectations import EXPECTATIONS
from days.generator import Cluster
from days.trial import try_cluster
from rig.prometheus import PROMTOOL

SLICE = Cluster(seed=1, slice=True)


@pytest.fixture(scope="module")
def verdict(require):
    return try_cluster(require(PROMTOOL, "promtool"), SLICE)


def test_the_slice_has_every_kind_of_incident(verdict):
    assert {kind for kind, counts in verdict.kinds.items() if counts["incidents"]} == set(EXPECTATIONS)


def test_every_incident_alerts_and_nothing_else_does(verdict):
    """To look into a failure: PYTHONPATH=tests python -m days --slice --explain=GROUP"""
    assert not verdict.failures, "\n".join(verdict.failures)
