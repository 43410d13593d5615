"""The time, which the demo, the screenshots and the tests can set."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime

_pinned: list[datetime] = []


def now() -> datetime:
    return _pinned[-1] if _pinned else datetime.now()


def today() -> date:
    return now().date()


@contextmanager
def pinned(moment: datetime) -> Iterator[None]:
    _pinned.append(moment)
    try:
        yield
    finally:
        _pinned.pop()
