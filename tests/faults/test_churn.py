"""Topics and groups that come and go leave nothing behind."""

import itertools

from rig import wait_until
from rig.lagwatch import BINARY
from rig.sanitizers import is_sanitized

GROUPS = 150
# The last 1,000 events are kept on purpose, each with its group's name, so the first rounds only fill that list.
FILLING_ROUNDS = 7
ROUNDS = FILLING_ROUNDS + 12
# With names this long, one forgotten copy of each comes to 2.4 MB a round.
PADDING = "x" * 16_000


def test_memory_stays_level_while_topics_and_groups_come_and_go(kafka, unique, start_lagwatch):
    stem = unique("churn")
    lagwatch = start_lagwatch(kafka, f"--group.filter=^{stem}", f"--topic.filter=^{stem}", "--metrics.detail=topic")

    def wait_for_groups(count):
        # A page of metrics with these names is very long.
        wait_until(lambda: lagwatch.api("groups?limit=1")["total"] == count, f"{count} groups")

    # ASan holds on to what is freed, so under it a round is run only for what it may report.
    sanitized, memory = is_sanitized(BINARY), []
    for number in range(1 if sanitized else ROUNDS):
        topics = [f"{stem}-{number}-{index}" for index in range(5)]
        groups = {f"{stem}-{number}-{index}-{PADDING}": {(topics[index % 5], 0): 0} for index in range(GROUPS)}
        kafka.create_topics(topics)
        kafka.produce(topics[0], 5)
        kafka.commit_many(groups)
        wait_for_groups(GROUPS)
        for some in itertools.batched(groups, 25, strict=True):  # More would not fit one batch of the log.
            kafka.delete_groups(*some)
        kafka.delete_topics(*topics)
        wait_for_groups(0)
        page = lagwatch.eventually(lambda page: not page.select("kafka_topic_partitions"))
        memory.append(page.value("process_resident_memory_bytes"))

    def is_back_down(page):
        # The allocator gives back what a round freed only after a while. One forgotten copy would come to 24 MB.
        assert page.value("process_resident_memory_bytes") < min(memory[FILLING_ROUNDS:][:3]) + 12e6, memory

    if not sanitized:
        lagwatch.eventually(is_back_down)
