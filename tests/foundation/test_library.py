import contextlib
import json
import re
from pathlib import Path

import gguf
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.core.errors import InputError
from mindloft.core.events import ignore
from mindloft.foundation.gguf_header import read_header
from tests.support.helpers import ask


def write_gguf(path, architecture, **strings):
    writer = gguf.GGUFWriter(path, architecture)
    for key, value in strings.items():
        writer.add_string(key.replace("__", "."), value)
    writer.add_token_list(["a", "b"])
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)
    return path


def test_the_header_agrees_with_the_catalogue(tiny):
    header = read_header(tiny.path)
    assert (header.cache_per_token, header.trained_context) == (tiny.cache_per_token, tiny.trained_context)


@given(st.lists(st.tuples(st.integers(4, 200), st.integers(0, 255)), max_size=4), st.integers(0, 250))
def test_a_mangled_header_is_read_or_refused_but_never_crashes(tmp_path, changes, length):
    path = tmp_path / "mangled.gguf"
    write_gguf(path, "llama", tokenizer__chat_template="x" * 60)
    data = bytearray(path.read_bytes())
    for position, value in changes:
        data[position % len(data)] = value
    path.write_bytes(data[:length])
    with contextlib.suppress(InputError):
        assert read_header(path).size == len(data[:length])


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda path, _: path.write_text("<html>Sign in</html>"), "not a GGUF file"),
        (lambda path, _: path.touch(), "not a GGUF file"),
        (lambda path, _: None, "does not exist"),
        (lambda path, real: path.write_bytes(real.read_bytes()[:50_000_000]), "cut short"),
        (lambda path, _: write_gguf(path, "clip"), "image projector"),
        (lambda path, _: write_gguf(path, "llama", general__type="adapter"), "adapter"),
        (lambda path, _: write_gguf(path, "llama"), "no chat template"),
        (
            lambda path, _: write_gguf(path, "newfangled", tokenizer__chat_template="x"),
            "llama.cpp cannot load",
        ),
    ],
)
async def test_a_file_that_is_not_a_usable_chat_model_is_refused_by_name(
    mind, tiny_file, tmp_path, make, reason
):
    make(tmp_path / "odd one.gguf", tiny_file)
    before = mind.pool.models()
    with pytest.raises(InputError, match=f"odd one.gguf is not a usable chat model: .*{re.escape(reason)}"):
        await mind.library.add(str(tmp_path / "odd one.gguf"), ignore)
    assert mind.pool.models() == before


async def test_a_file_is_used_in_place_added_once_and_never_deleted(mind, tiny_file, folders):
    path = link(folders.home.parent / "mine.gguf", tiny_file)
    model = await mind.library.add(str(path), ignore)
    assert await mind.library.add(str(path), ignore) == model == mind.pool.chat_model
    assert (await ask(mind, "Hello")).reply.model == "mine, on this computer"
    await mind.library.remove(model)
    assert path.exists()
    assert not mind.residents.loaded
    assert mind.pool.chat_model == mind.pool.suggested


async def test_a_hub_repository_is_downloaded_and_removing_it_deletes_the_download(mind, hub, tiny_file):
    hub.repos["someone/tiny-GGUF"] = {"tiny-F16.gguf": b"big", "tiny-Q8_0.gguf": tiny_file.read_bytes()}
    model = await mind.library.add("someone/tiny-GGUF", ignore)
    assert model.name == "tiny-Q8_0"
    assert (await ask(mind, "Hello")).reply.status == "done"
    await mind.library.remove(model)
    assert not model.path.exists()


async def test_models_of_ollama_and_lm_studio_are_found(mind, tiny_file, tmp_path):
    ollama, moved = Path.home() / ".ollama" / "models", tmp_path / "elsewhere"
    blob = link(ollama / "blobs" / "sha256-abc", tiny_file)
    manifests = ollama / "manifests" / "registry" / "library" / "smol"
    manifests.mkdir(parents=True)
    layer = {"mediaType": "application/vnd.ollama.image.model", "digest": "sha256:abc"}
    (manifests / "latest").write_text(json.dumps({"layers": [layer]}))
    (manifests / "broken").write_text("{")
    (Path.home() / ".lmstudio").mkdir()
    (Path.home() / ".lmstudio" / "settings.json").write_text(json.dumps({"downloadsFolder": str(moved)}))
    (moved / "maker").mkdir(parents=True)
    write_gguf(moved / "maker" / "chat.gguf", "llama", tokenizer__chat_template="x")
    write_gguf(moved / "maker" / "mmproj.gguf", "clip")

    found = await mind.library.find_elsewhere()
    assert [(each.name, each.origin) for each in found] == [("chat", "LM Studio"), ("smol:latest", "Ollama")]
    assert (await mind.library.add("smol", ignore)).path == blob
    assert (await ask(mind, "Hello")).reply.status == "done"
    assert [each.name for each in await mind.library.find_elsewhere()] == ["chat"]


async def test_a_measured_speed_is_remembered(mind, real):
    speed = await mind.measure(real, ignore)
    assert min(speed) > 0
    assert mind.pool.speed(real) == speed
