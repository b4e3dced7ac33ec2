import asyncio
import errno
import random
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindloft.core.errors import DownloadError, InputError, StorageError
from mindloft.core.events import ignore
from mindloft.foundation.catalogue import Source, suggest
from mindloft.foundation.downloads import Downloads
from mindloft.foundation.hub.install import install
from mindloft.foundation.hub.places import choose_file, download_target, parse_address
from mindloft.foundation.specs import LocalModel
from tests.support.helpers import until

DATA = random.Random(0).randbytes(4_000_000)
SOURCES = [Source("makers/model", "model.gguf")]


@pytest.fixture
def target(hub, folders):
    hub.repos["makers/model"] = {"model.gguf": DATA}
    return folders.models / "model.gguf"


@pytest.mark.parametrize(
    ("faults", "starts"),
    [
        (["drop"], [0, 2_000_000]),
        (["flip"], [0, 0]),
        (["error"], [0, 0]),
        (["drop", "whole"], [0, 2_000_000]),
    ],
)
async def test_a_passing_fault_is_overcome(hub, target, faults, starts):
    hub.faults = list(faults)
    await install("Model", SOURCES, target, ignore)
    assert target.read_bytes() == DATA
    assert hub.starts == starts


async def test_a_dropped_download_is_not_installed_and_resumes_later(hub, target):
    hub.faults = ["drop", "error", "error", "error"]
    with pytest.raises(DownloadError, match="continue where it stopped"):
        await install("Model", SOURCES, target, ignore)
    assert not target.exists()
    await install("Model", SOURCES, target, ignore)
    assert (hub.starts[-1], target.read_bytes()) == (2_000_000, DATA)


async def test_a_file_that_keeps_arriving_damaged_is_never_installed(hub, target):
    hub.faults = ["flip", "flip"]
    with pytest.raises(DownloadError, match="hash"):
        await install("Model", SOURCES, target, ignore)
    assert not target.exists()


async def test_pausing_keeps_what_has_arrived(hub, target):
    hub.faults = ["hold"]
    downloads, seen = Downloads(), []
    waiting = asyncio.create_task(downloads.fetch("Model", SOURCES, target, seen.append))
    await until(lambda: any(path.stat().st_size for path in target.parent.rglob("*.partial")))
    await downloads.pause(target)
    with pytest.raises(DownloadError, match="paused"):
        await waiting
    assert any("of 4 MB" in event.text for event in seen)
    await downloads.fetch("Model", SOURCES, target, ignore)
    assert hub.starts[-1] > 0
    assert target.read_bytes() == DATA


async def test_too_little_room_is_refused_before_anything_is_fetched(hub, target, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1_000_000))
    with pytest.raises(StorageError, match="disk is too full"):
        await install("Model", SOURCES, target, ignore)
    assert not hub.starts


async def test_a_disk_that_fills_midway_says_so_and_the_download_resumes(hub, target, monkeypatch):
    def fill_up(_, fraction):
        if fraction > 0.5:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("mindloft.core.meter.Meter.update", fill_up)
        with pytest.raises(DownloadError, match="disk is full"):
            await Downloads().fetch("Model", SOURCES, target, ignore)
    assert not target.exists()
    await Downloads().fetch("Model", SOURCES, target, ignore)
    assert hub.starts[-1] > 0
    assert target.read_bytes() == DATA


async def test_when_every_source_is_refused_each_is_named(hub, target):
    with pytest.raises(DownloadError, match=r"a/one.*a/two"):
        await install("Model", [Source("a/one", "x.gguf"), Source("a/two")], target, ignore)


async def test_no_network_is_said_plainly(folders):
    with pytest.raises(DownloadError, match="Cannot reach the model hub"):
        await install("Model", SOURCES, folders.models / "model.gguf", ignore)


async def test_a_family_that_we_cannot_convert_is_refused_before_its_weights_are_fetched(hub, target):
    hub.repos["a/bert"] = {
        "config.json": b'{"model_type": "bert"}',
        "tokenizer.json": b"{}",
        "model.safetensors": DATA,
    }
    with pytest.raises(InputError, match="only the SmolLM2 and SmolLM3"):
        await install("Bert", [Source("a/bert")], target, ignore)
    assert len(hub.starts) == 1


@pytest.mark.parametrize(
    ("memory_gb", "expected"),
    [(32, "smollm3-3b"), (8, "smollm3-3b"), (4, "smollm2-1.7b"), (2, "smollm2-360m")],
)
def test_the_suggestion_follows_the_memory(memory_gb, expected):
    assert suggest(int(memory_gb * 2**30 * 0.7)).id == expected


@pytest.mark.parametrize(
    ("address", "file"),
    [
        ("a/b-GGUF", "b-Q4_K_M.gguf"),
        ("hf.co/a/b-GGUF:q8_0", "b-Q8_0.gguf"),
        ("https://huggingface.co/a/b-GGUF/tree/main", "b-Q4_K_M.gguf"),
        ("https://huggingface.co/a/b-GGUF/resolve/main/big/b-F16.gguf?download=true", "big/b-F16.gguf"),
    ],
)
def test_hub_addresses_as_people_paste_them(address, file):
    files = ["README.md", "mmproj-Q4_K_M.gguf", "b-Q8_0.gguf", "b-Q4_K_M.gguf", "big/b-F16.gguf"]
    assert choose_file(parse_address(address), files) == Source("a/b-GGUF", file)


@given(
    st.lists(st.sampled_from(["a", "/", "..", ".gguf", ":", "%2e%2e%2f", "\\", "hf.co/", "?"])).map("".join)
)
def test_no_address_leads_outside_the_models_folder(text):
    if source := parse_address(text):
        assert download_target(source, Path("/models")).resolve().is_relative_to("/models/hub")


async def test_a_busy_hub_is_waited_for_and_no_larger_source_is_tried(hub, target):
    sources = [*SOURCES, Source("makers/full-size")]
    hub.busy = [(429, {"RateLimit": '"api";r=0;t=240'})]
    with pytest.raises(DownloadError, match=r"busy\. Try again in 4"):
        await install("Model", sources, target, ignore)
    hub.busy = [(503,), (429, {"RateLimit": '"api";r=0;t=0'})]
    await install("Model", sources, target, ignore)
    assert target.read_bytes() == DATA


def test_a_draft_model_is_not_chosen_for_its_short_name():
    paths = ["imatrix.gguf", "mtp-Q4_K_M.gguf", "the-model-Q4_K_M.gguf"]
    assert choose_file(Source("a/b"), paths).file == paths[2]


@pytest.mark.parametrize(("system", "fits"), [("darwin", True), ("linux", False)])
def test_a_mac_needs_no_second_copy_of_the_weights(monkeypatch, system, fits):
    monkeypatch.setattr("mindloft.foundation.hardware.sys", SimpleNamespace(platform=system))
    model = LocalModel("m", "M", "m.gguf", 8_000_000_000, 100_000, 8192, "file")
    assert model.fits(int(16e9 * 0.7)) == fits
