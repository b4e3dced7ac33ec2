from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
import time_machine


@pytest.fixture(autouse=True)
def tuesday(travel):
    """Ten in the morning on 9 March 2027, in London. The clocks change on the 28th."""
    with time_machine.travel(datetime(2027, 3, 9, 10, tzinfo=ZoneInfo("Europe/London"))) as clock:
        yield clock
