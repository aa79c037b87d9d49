"""Which of the sanitizers' reports fail a test or the soak."""

import pytest

from rig import sanitizers

RUNTIME = "memcpy <null> (libtsan.so.2+0x5d1)"
OURS = "lagwatch::kafka::OnLog() src/kafka/log.cc:9 (lagwatch+0x1f00)"
MATCHING = "re2::DFA::CachedState(int*) <null> (libre2.so.11+0x270)"
LIBRARY = "rd_kafka_poll <null> (librdkafka.so.1+0x2e00)"


def tsan(kind, stacks):
    text = f"==================\nWARNING: ThreadSanitizer: {kind} (pid=7)\n"
    for title, frames in (stacks | {"Thread T2 (tid=9, running) created by main thread at": [LIBRARY]}).items():
        text += f"  {title}:\n" + "".join(f"    #{depth} {frame}\n" for depth, frame in enumerate(frames)) + "\n"
    return text + f"SUMMARY: ThreadSanitizer: {kind}\n==================\nThreadSanitizer: reported 1 warnings\n"


def race(first, second):
    titles = ["Write of size 8 at 0x7b by thread T2", "Previous read of size 8 at 0x7b by main thread"]
    return tsan("data race", dict(zip(titles, [first, second], strict=True)))


def inversion(first, second):
    titles = [f"Mutex M{a} acquired here while holding mutex M{b} in thread T2" for a, b in ("10", "01")]
    return tsan("lock-order-inversion (potential deadlock)", dict(zip(titles, [first, second], strict=True)))


@pytest.mark.parametrize(
    ("log", "count"),
    [
        pytest.param('level=info msg="the cluster answers"\n', 0, id="nothing"),
        pytest.param("==7==ERROR: AddressSanitizer: heap-use-after-free\n", 1, id="asan"),
        pytest.param("lag.cc:9:3: runtime error: signed integer overflow\n", 1, id="ubsan"),
        pytest.param("==7==ERROR: ThreadSanitizer: SEGV on unknown address\n", 1, id="crash under tsan"),
        pytest.param(race([OURS], [RUNTIME, OURS]), 1, id="our race"),
        pytest.param(race([OURS, LIBRARY], [OURS]), 1, id="our race in a callback"),
        pytest.param(race([RUNTIME, LIBRARY, OURS], [OURS]), 0, id="a buffer handed over"),
        pytest.param(race([RUNTIME, MATCHING, OURS], [MATCHING, OURS]), 0, id="two who match"),
        pytest.param(race([RUNTIME, MATCHING, OURS], [RUNTIME, OURS]), 1, id="a pattern freed in mid-match"),
        pytest.param(inversion([RUNTIME, LIBRARY], [RUNTIME, LIBRARY, OURS]), 0, id="the library's locks"),
        pytest.param(inversion([RUNTIME, OURS, LIBRARY], [RUNTIME, LIBRARY, OURS]), 1, id="our lock in a callback"),
    ],
)
def test_only_what_a_library_does_itself_is_excused(log, count):
    assert len(sanitizers.reports(log, "lagwatch")) == count
