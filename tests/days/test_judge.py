"""The judge accepts what is right, and finds each kind of fault."""

import dataclasses

import pytest

from days.episodes import Episode, find_episodes
from days.expectations import DIGEST, LATE, LOST, SKIPPED, STALLED, STOPPED
from days.generator import Cluster
from days.judge import Judge
from days.truth import Group, Incident, Truth
from rig.prometheus import PROMTOOL

HANG = Incident("members hang", began=5000, evident=5010, grace=120, mended=7000, recovered=7100, lost_records=False)
BILLING = Group("billing", "steady", True, born=0, deleted=10**9, usual_pause=5, first_pause_ended=10, incidents=[HANG])


def page(first, last, alert=STALLED):
    return Episode(first, last, alert, "critical", "billing")


def warning(first, last, alert=STALLED):
    return Episode(first, last, alert, "warning", "billing")


def faults(*episodes, down=(), **changes):
    truth = Truth(20000, list(down), [], [dataclasses.replace(BILLING, **changes)])
    return [failure.split(": ")[1] for failure in Judge(1, 30, truth).judge(episodes).failures]


@pytest.mark.parametrize(
    ("episodes", "expected"),
    [
        ([page(5190, 6990)], []),
        ([page(5190, 7980), warning(6000, 7200, LATE)], []),
        ([], ["missed"]),
        ([warning(5190, 6990)], ["missed"]),
        ([page(5190, 6990, STOPPED)], ["missed"]),
        ([page(5220, 6990)], ["late"]),
        ([page(5190, 6000), page(6060, 6990)], ["broken off"]),
        ([page(5190, 6960)], ["broken off"]),
        ([page(5190, 8010)], ["lingered"]),
        ([page(5190, 6990), page(6000, 6030, LOST)], ["untrue"]),
        ([page(4980, 6990)], ["false page"]),
        ([page(5190, 6990), warning(9000, 9000)], ["false warning"]),
    ],
)
def test_one_stall(episodes, expected):
    assert faults(*episodes) == expected


def test_only_long_downtime_stops_the_clock():
    assert faults(page(5790, 6990), down=[(5040, 5640)]) == []
    assert faults(page(5820, 6990), down=[(5040, 5640)]) == ["late"]
    assert faults(page(5220, 6990), down=[(5040, 5100)]) == ["late"]


def test_a_restart_in_the_last_minute_starts_it_again():
    assert faults(page(5250, 6990), down=[(5130, 5190)]) == []
    assert faults(page(5280, 6990), down=[(5130, 5190)]) == ["late"]


def test_a_moment_must_alert_unless_nobody_watched():
    seek = dataclasses.replace(HANG, kind="member seeks to the end", mended=5010)

    assert faults(warning(5040, 5040, SKIPPED), incidents=[seek]) == []
    assert faults(incidents=[seek]) == ["missed"]
    assert faults(incidents=[seek], down=[(5000, 5020)]) == []


def test_a_job_may_warn_in_its_first_pause_only():
    job = {"incidents": [], "usual_pause": 3600, "first_pause_ended": 4000}

    assert faults(warning(600, 4020), **job) == []
    assert faults(page(600, 4020), **job) == ["false page"]
    assert faults(warning(600, 4020, "LagwatchLagUnknown"), **job) == ["false warning"]
    assert faults(warning(4800, 7500), **job) == ["false warning"]


def test_alerts_about_the_cluster():
    down = Episode(1200, 1590, "LagwatchDown", "critical", "")

    assert faults(down, Episode(0, 20000, DIGEST, "info", ""), incidents=[], down=[(1000, 1600)]) == []
    assert faults(down, incidents=[]) == ["false page"]


def test_episodes_come_out_of_promtool_whole(require, tmp_path):
    rules = tmp_path / "rules.yml"
    rules.write_text("groups: [{name: one, rules: [{alert: Down, expr: up == 0, labels: {severity: critical}}]}]")
    # The second runs from one window of twelve hours into the next.
    series = {'up{consumergroup="billing"}': "1 0 1 0x1500 1x9"}

    episodes = find_episodes(require(PROMTOOL, "promtool"), Cluster(seed=1, rules=rules), series, 1510 * 30)

    assert episodes == [page(30, 30, "Down"), page(90, 1503 * 30, "Down")]
