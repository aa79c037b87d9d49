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
    """All but those that TSan makes because librdkafka is not instrumented. `program` is the file's name."""
    ours = [report for report in _TSAN_REPORT.findall(log) if not _is_librdkafkas(report, program)]
    return ours + _OTHER_REPORT.findall(_TSAN_TOTAL.sub("", _TSAN_REPORT.sub("", log)))


def _is_librdkafkas(report: str, program: str) -> bool:
    def acts(stack: str) -> bool:
        """Whether librdkafka is nearer to the top of the stack than our code is."""
        return re.findall(rf"\((librdkafka|{re.escape(program)}\+)", stack)[:1] == ["librdkafka"]

    # TSan does not see its atomic reference counts, and takes each buffer that they hand over for a race.
    if any(map(acts, _ACCESS.findall(report))):
        return True
    # Its main thread takes two of its own locks in either order.
    lockings = _LOCKING.findall(report)
    return bool(lockings) and all(map(acts, lockings))
