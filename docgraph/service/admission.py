"""The places for uploads, and how long an upload may take to arrive in its place."""

import asyncio
import time
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager

from starlette.types import Message

# An upload earns a second more for each so many bytes, so a large file on a fair line is in time.
_BYTES_A_SECOND = 100_000
# How far an upload may fall behind when its place is wanted, or the server is stopping.
_GRACE_SECONDS = 5


class Refusal(Exception):
    """A request that gets a status and a cause, and no record."""

    def __init__(self, status: int, cause: str) -> None:
        super().__init__(cause)
        self.status = status


class Arrival:
    """The deadline of one request's whole body."""

    def __init__(self, seconds: float) -> None:
        self.done, self.cut = False, False
        self._seconds = seconds
        self._deadline = time.monotonic() + seconds
        self._waiting: asyncio.Timeout | None = None
        self._late = Refusal(
            408,
            f"The upload was too slow: it has {seconds:g} s, and a second more for each "
            f"{_BYTES_A_SECOND // 1000} kB. Send it again, or raise the server's --upload_seconds.",
        )

    def seconds_behind(self) -> float:
        return 0 if self.done or self.cut else self._seconds - self._seconds_left()

    def cut_short(self, seconds: float, refusal: Refusal) -> None:
        """Leave it `seconds` at most, however fast it comes."""
        self._deadline = min(self._deadline, time.monotonic() + seconds)
        self.cut, self._late = True, refusal
        if self._waiting and not self._waiting.expired():
            self._waiting.reschedule(asyncio.get_running_loop().time() + self._seconds_left())

    async def in_time(self, piece: Awaitable[Message]) -> Message:
        try:
            async with asyncio.timeout(self._seconds_left()) as self._waiting:
                message = await piece
        except TimeoutError:
            raise self._late from None
        finally:
            self._waiting = None
        self.done = not message.get("more_body", False)
        if not self.cut:
            earned = len(message.get("body", b"")) / _BYTES_A_SECOND
            # Time is not saved up, or a quick start would pay for a long stall.
            self._deadline = min(self._deadline + earned, time.monotonic() + self._seconds)
        return message

    def _seconds_left(self) -> float:
        return self._deadline - time.monotonic()


class Admission:
    """`capacity` uploads at once, whether arriving, waiting or being read."""

    def __init__(self, capacity: int, upload_seconds: float) -> None:
        self.capacity, self.upload_seconds = capacity, upload_seconds
        self._placed: set[Arrival] = set()

    @contextmanager
    def place(self, arrival: Arrival) -> Iterator[None]:
        if len(self._placed) >= self.capacity:
            self._make_room()
        self._placed.add(arrival)
        try:
            yield
        finally:
            self._placed.discard(arrival)

    def stop(self) -> None:
        for arrival in self._placed:
            stopping = Refusal(503, "The server is stopping. Send the file again.")
            arrival.cut_short(_GRACE_SECONDS, stopping)

    def _make_room(self) -> None:
        """A deadline alone would let slow clients keep the queue full by coming again."""
        slowest = max(self._placed, key=Arrival.seconds_behind)
        if slowest.seconds_behind() < _GRACE_SECONDS:
            raise Refusal(503, "The server is busy and its queue is full. Try again shortly.")
        late = Refusal(408, "The upload was too slow for a server this busy. Send it again.")
        slowest.cut_short(0, late)
        self._placed.remove(slowest)
