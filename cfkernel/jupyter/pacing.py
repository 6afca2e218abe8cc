"""Ties the virtual clock to the wall clock, so that there is something to watch."""

import math

from cfkernel.session import Session

TICK_SECONDS = 0.05
LONG_GAP_MS = 3_000
# A long gap passes as if it were this long, so the clock is seen to race.
SWEEP_MS = 1_500
# A page is paced for this much of its clock. The rest is fast-forwarded, so that an endless one soon meets a limit.
PACED_MS = 15_000
# Time lost to drawing is made up, but not time lost to a busy kernel or a closed lid.
_CATCH_UP_SECONDS = 0.25


class Pacer:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._wall_clock = session.host.monotonic
        self._due = self._wall_clock()
        self._gap_ends = -math.inf
        self._gap_boost = 1.0
        self._paced_ms = 0.0
        self.fast_forwarded_ms = 0.0

    def tick(self, speed: float, *, fast_forward: bool, limit: float = math.inf) -> float:
        """Runs one slice, to `limit` at the latest, and returns the seconds to wait before the next."""
        session, began = self._session, self._session.clock
        if speed == 0 or (fast_forward and self._paced_ms >= PACED_MS):
            session.advance(until=limit, seconds=TICK_SECONDS)
            if speed:
                self.fast_forwarded_ms += session.clock - max(began, min(self._gap_ends, session.clock))
            self._due = self._wall_clock()
            return 0.0
        if fast_forward and began >= self._gap_ends:
            self._look_for_gap()
        boost = 1.0
        if began < self._gap_ends:
            boost, limit = self._gap_boost, min(limit, self._gap_ends)
        speed *= boost
        session.advance(until=min(began + TICK_SECONDS * 1000 * speed, limit), seconds=TICK_SECONDS)
        self._paced_ms += (session.clock - began) / boost
        now = self._wall_clock()
        self._due = max(self._due, now - _CATCH_UP_SECONDS) + (session.clock - began) / speed / 1000
        return max(self._due - now, 0.0)

    def _look_for_gap(self) -> None:
        wake = self._session.next_wake
        if wake is not None and (gap := wake - self._session.clock) > LONG_GAP_MS:
            self._gap_ends, self._gap_boost = wake, gap / SWEEP_MS
            self.fast_forwarded_ms += gap
