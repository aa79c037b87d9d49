"""Waiting on conditions. The limit is generous, since only a failing test reaches it; $RIG_TIMEOUT changes it."""

import os
import time
from collections.abc import Callable

TIMEOUT = float(os.environ.get("RIG_TIMEOUT", 60))


def eventually[T](
    check: Callable[[], T],
    *,
    timeout: float = TIMEOUT,
    tolerate: type[Exception] | tuple[type[Exception], ...] = AssertionError,
) -> T:
    """Repeats `check` until it stops raising. After `timeout` its last failure is the test's."""
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout
    pause = 0.02
    while True:
        try:
            return check()
        except tolerate as failure:
            if time.monotonic() >= deadline:
                failure.add_note(f"still so after {timeout:g} s")
                raise
        time.sleep(pause)
        pause = min(pause * 1.5, 0.2)


def wait_until[T](condition: Callable[[], T], what: str, *, timeout: float = TIMEOUT) -> T:
    """Returns the first true value of `condition`."""
    __tracebackhide__ = True

    def check() -> T:
        value = condition()
        assert value, f"waited in vain for {what}; last saw {value!r}"
        return value

    return eventually(check, timeout=timeout)
