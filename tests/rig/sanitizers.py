"""Finds the sanitizers' reports in what a program wrote to standard error."""

import re
from pathlib import Path

# TSan's reports are judged here, and not by its exit status or by suppressions. A suppression would
# match any frame of any stack, and so hide the races of our code that librdkafka calls back.
TSAN_OPTIONS = "exitcode=0"

_TSAN_REPORT = re.compile(r"WARNING: ThreadSanitizer:.*?SUMMARY: ThreadSanitizer:[^\n]*", re.DOTALL)
_TSAN_TOTAL = re.compile(r"ThreadSanitizer: reported \d+ warnings")
_OTHER_REPORT = re.compile(r".*(?:Sanitizer|runtime error:).*")
_ACCESS = re.compile(r"^  (?:Previous )?(?:atomic )?(?:read|write) of size .*\n((?:    .+\n)*)", re.I | re.M)
_LOCKING = re.compile(r"^  Mutex \w+ acquired here while holding .*\n((?:    .+\n)*)", re.M)


def is_sanitized(binary: Path) -> bool:
    return re.search(rb"__[at]san_init", binary.read_bytes()) is not None


def reports(log: str, program: str) -> list[str]:
    """All but those that TSan makes because a library is not instrumented. `program` is the file's name."""
    ours = [report for report in _TSAN_REPORT.findall(log) if not _is_excused(report, program)]
    return ours + _OTHER_REPORT.findall(_TSAN_TOTAL.sub("", _TSAN_REPORT.sub("", log)))


def _is_excused(report: str, program: str) -> bool:
    def within(library: str, stacks: list[str]) -> list[bool]:
        """For each stack, whether `library` is nearer to its top than our code is."""
        return [re.findall(rf"({library})|\({re.escape(program)}\+", stack)[:1] not in ([], [""]) for stack in stacks]

    librdkafka, accesses, lockings = r"\(librdkafka\.so", _ACCESS.findall(report), _LOCKING.findall(report)
    return (
        # TSan does not see librdkafka's reference counts, and takes each buffer that they hand over for a race.
        any(within(librdkafka, accesses))
        # Its main thread takes two of its own locks in either order.
        or set(within(librdkafka, lockings)) == {True}
        # Nor does TSan see the lock on the cache that all who match with one RE2 share.
        or set(within(r" re2::DFA::\w", accesses)) == {True}
    )
