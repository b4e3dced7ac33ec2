import gzip

import pytest

from mindloft.core.errors import InputError
from mindloft.foundation import bodies
from mindloft.foundation.remote.probe import probe


async def test_a_compressed_answer_is_read_only_up_to_the_limit(service, monkeypatch):
    def answer(exchange):
        exchange.begin(200, {"Content-Encoding": "gzip"})
        exchange.wfile.write(gzip.compress(b'{"data": [{"id": "a"}]' + b" " * 100_000 + b"}"))

    service.pages["/v1/models"] = answer
    assert await probe(service.url, None)
    monkeypatch.setattr(bodies, "MOST_BYTES", 50_000)
    with pytest.raises(InputError):
        await probe(service.url, None)
