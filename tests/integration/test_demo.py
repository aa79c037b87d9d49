"""`make demo`, as a newcomer meets it."""

import os
import re
import signal
import sys
from pathlib import Path

from rig import Metrics, Process, eventually, free_port, wait_until, web
from rig.processes import ROOT


def children(pid):
    tasks = Path(f"/proc/{pid}/task").iterdir()
    return [child for task in tasks for child in (task / "children").read_text().split()]


def test_demo_shows_each_kind_of_trouble_and_ctrl_c_removes_it_all(tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    command = [sys.executable, "-m", "rig.demo", f"--port={free_port()}", "--stall-after=3s", "--poll.interval=500ms"]
    env = os.environ | {"PYTHONPATH": str(ROOT / "tests"), "TMPDIR": str(scratch)}
    with Process(command, tmp_path / "demo.log", env=env) as demo:

        def printed_address():
            demo.require_running()
            return re.search(r"http://\S+/metrics", demo.log)

        url = wait_until(printed_address, "the demo to say where to look", timeout=180)[0]

        def shows_the_trouble():
            page = Metrics(web.get(url).body.decode())
            expected = {
                "checkout": "ok",
                "thumbnails": "ok",
                "fraud-check": "falling_behind",
                "email-sender": "stalled",
                "invoice-export": "stopped",
            }
            assert {group: page.group(group).status for group in expected} == expected
            causes = [page.group(group).by("cause", "diagnosis_info") for group in ("search-indexer", "notifier")]
            assert causes == [{"slow_member": 1}, {"hot_partition": 1}]
            assert 3400 < page.group("invoice-export").value("lag_seconds") < 4000
            assert page.group("recommendations").value("rebalances_total") >= 2

        eventually(shows_the_trouble)
        started = children(demo.pid)
        assert len(started) == 3  # The broker, the clients and lagwatch.

        demo.send_signal(signal.SIGINT)
        assert demo.popen.wait(60) == 0, demo.log
    assert [pid for pid in started if Path(f"/proc/{pid}").exists()] == []
    assert list(scratch.iterdir()) == []
