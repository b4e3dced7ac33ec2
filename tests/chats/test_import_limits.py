import json
import zipfile

import ijson
import pytest
from hypothesis import given

from mindloft.chats.transfer import json_stream, reading
from mindloft.core.errors import InputError
from tests.support.helpers import JSON


@given(JSON)
def test_any_value_is_built_as_json_builds_it(value):
    events = ijson.basic_parse(json.dumps(value).encode())
    built = json_stream.build_value(*next(events), events)
    assert json.loads(json.dumps(built, default=float)) == value


def test_the_limits_on_size_are_for_each_conversation(tmp_path, monkeypatch):
    monkeypatch.setattr(json_stream, "MOST_VALUES", 10)
    monkeypatch.setattr(reading, "MOST_CHAT_CHARACTERS", 300)
    monkeypatch.setattr(reading, "_PIECE", 64)
    path = tmp_path / "conversations.json"
    path.write_text(json.dumps([{"mapping": {}}] * 100))
    assert len(list(reading.read_export(path))) == 100
    for conversation, limit in (([1] * 11, "10 values"), ({"title": "a" * 500}, "300 characters")):
        path.write_text(json.dumps([conversation]))
        with pytest.raises(InputError, match=limit):
            list(reading.read_export(path))


def test_a_zip_that_shrinks_too_well_is_refused(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("conversations.json", "[" + "{}," * 4_000_000 + "{}]")
    with pytest.raises(InputError, match="limit of 200 times"):
        next(reading.read_export(path))


def test_our_format_is_read_with_its_keys_in_any_order(tmp_path):
    (path := tmp_path / "a.json").write_text('{"chats": [1, 2], "format": "mindloft-chats", "version": 1}')
    assert len(list(reading.read_export(path))) == 2
