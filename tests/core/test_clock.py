from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st

from mindloft.core.clock import local_iso, local_time, timestamp_of, utc_time


@given(timestamp=st.integers(-2_000_000_000, 4_000_000_000))
def test_it_agrees_with_a_system_that_knows_the_years_before_1970(travel, timestamp):
    wall = local_time(timestamp)
    assert wall == datetime.fromtimestamp(timestamp)
    assert timestamp_of(wall) == timestamp
    assert (
        utc_time(timestamp)
        == datetime.fromtimestamp(timestamp, UTC)
        == datetime.fromisoformat(local_iso(timestamp))
    )
