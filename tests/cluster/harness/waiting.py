"""Waiting for conditions. Deadlines are generous, since only a failing test reaches one."""

import os
import time
from typing import Callable, Optional, TypeVar, Union

T = TypeVar("T")
TIMEOUT = 60.0


def scaled(seconds: float) -> float:
    """Stretches a deadline for a slow machine."""
    return seconds * int(os.environ.get("SJTOP_TEST_TIME_SCALE", "1"))


def wait_until(
    condition: Callable[[], Optional[T]],
    what: Union[str, Callable[[], str]] = "a condition",
    timeout: float = TIMEOUT,
    interval: Optional[float] = None,
) -> T:
    """Returns the first true value of condition(). `what` words the failure, and may be a function."""
    __tracebackhide__ = True
    began = time.monotonic()
    while True:
        value = condition()
        if value:
            return value
        waited = time.monotonic() - began
        if waited > scaled(timeout):
            subject = what() if callable(what) else what
            raise AssertionError(f"waited {scaled(timeout):g} s for {subject}")
        # A look starts a program or two, and many tests wait at once, so a long wait looks less often.
        time.sleep(interval or min(max(waited / 10, 0.1), 0.5))
