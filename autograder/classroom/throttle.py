"""Limits on how often a student's pages may call, and on how fast codes can be tried."""

import time

# Past this many callers, those who have been quiet are forgotten.
MOST_CALLERS = 10_000


class Allowance:
    """Lets each caller do something `burst` times at once, and then `per_second` times each second."""

    def __init__(self, burst: int, per_second: float) -> None:
        self._seconds_each, self._burst_seconds = 1 / per_second, burst / per_second
        # For each caller, when their allowance will be whole again.
        self._whole_at: dict[str, float] = {}

    def is_spent(self, caller: str) -> bool:
        return self._whole_at.get(caller, 0) + self._seconds_each > time.monotonic() + self._burst_seconds

    def spend(self, caller: str) -> bool:
        """Count one use, and return True. If none is left, return False."""
        if self.is_spent(caller):
            return False
        now = time.monotonic()
        if len(self._whole_at) > MOST_CALLERS:
            self._whole_at = {each: whole_at for each, whole_at in self._whole_at.items() if whole_at > now}
        self._whole_at[caller] = max(now, self._whole_at.get(caller, 0)) + self._seconds_each
        return True
