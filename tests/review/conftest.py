from datetime import datetime

import pytest

from memdeck import clock


@pytest.fixture
def in_february():
    """Wednesday of week 7, for the core in this process. The real program goes by the real day."""
    with clock.pinned(datetime(2026, 2, 11, 12)):
        yield
