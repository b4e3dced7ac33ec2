import asyncio

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from mindloft.core import frames


@given(st.lists(st.binary(max_size=300), max_size=5), st.integers(1, 40))
def test_frames_arrive_whole_however_they_are_cut_and_however_often_the_wait_is_cancelled(values, size):
    async def received():
        reader, sent, bodies = asyncio.StreamReader(), b"".join(map(frames.pack, values)), []
        receiver = frames.Receiver(reader)

        async def collect():
            while (body := await receiver.receive()) is not None:
                bodies.append(msgspec.msgpack.decode(body))

        for start in range(0, len(sent), size):
            reader.feed_data(sent[start : start + size])
            waiting = asyncio.create_task(collect())
            await asyncio.sleep(0)
            waiting.cancel()
            await asyncio.wait([waiting])
        reader.feed_data(frames.pack(b"cut off")[:-1])
        reader.feed_eof()
        await collect()
        return bodies

    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        assert runner.run(received()) == values
