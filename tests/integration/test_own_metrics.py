"""What lagwatch says about itself."""

import re
import time

from rig.processes import ROOT


def test_the_docs_list_exactly_the_metrics_about_lagwatch(kafka, start_lagwatch):
    section = (ROOT / "docs" / "metrics.md").read_text().split("## lagwatch itself")[1]
    documented = set(re.findall(r"^\| `(\w+)`", section, re.MULTILINE))

    pages = [
        start_lagwatch(kafka).wait_for("lagwatch_up", 1),
        start_lagwatch("127.0.0.1:1", "--poll.timeout=200ms").wait_polls(1),
    ]

    served = {name for page in pages for name in page.types if not re.match("kafka_(?!exporter)", name)}
    assert served == documented


def test_process_metrics_describe_this_process(kafka, start_lagwatch):
    before = time.time()
    page = start_lagwatch(kafka).wait_for("lagwatch_up", 1)

    assert before - 1 <= page.value("process_start_time_seconds") <= time.time()
    assert before - 1 <= page.value("lagwatch_last_success_timestamp_seconds") <= time.time()
    assert 1e6 < page.value("process_resident_memory_bytes") < page.value("process_virtual_memory_bytes")
    assert 3 < page.value("process_open_fds") < page.value("process_max_fds")
    assert page.value("lagwatch_poll_duration_seconds_count") == page.value("lagwatch_polls_total")
