import time

import pytest


@pytest.fixture
def travel(monkeypatch):
    """Sets the computer's time zone, which starts as London's."""

    def to(zone):
        monkeypatch.setenv("TZ", zone)
        time.tzset()

    to("Europe/London")
    yield to
    monkeypatch.undo()
    time.tzset()
