import asyncio
import os
import shutil
import socket
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from mindloft.coach import supplies
from mindloft.core.events import ignore
from mindloft.core.folders import Folders
from mindloft.foundation import discovery
from mindloft.foundation.catalogue import find_listing
from mindloft.foundation.encoders.encoders import Encoders
from mindloft.foundation.encoders.profiles import DEFAULT_EMBEDDER, INFERENCE, MULTILINGUAL, RERANKER
from mindloft.foundation.hub.install import install
from mindloft.foundation.library import ServerForm
from mindloft.foundation.senses.senses import COMPARER, DESCRIBER, LARGER_WHISPER, WHISPER, Senses, speaker
from mindloft.foundation.senses.voices import VOICES
from mindloft.mind import open_mind
from mindloft.teams.world import supplies as luanti_supplies
from mindloft.teams.world.server import open_world
from tests.support import scripted_engine
from tests.support.families import fetch_templates
from tests.support.helpers import require_program
from tests.support.servers import FakeHub, FakeOpenAI, Service, serving

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = os.environ["ORT_DISABLE_TELEMETRY"] = "1"
settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=100,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

USER_MODELS = Folders.from_environment().models


@pytest.fixture(scope="session")
def tiny_file():
    """The real SmolLM2-135M, fetched once into the user's own models folder."""
    listing = find_listing("smollm2-135m")
    path = listing.model(USER_MODELS).path
    asyncio.run(install(listing.name, listing.sources, path, ignore))
    return path


@pytest.fixture(scope="session")
def templates():
    """Other families' real chat templates, fetched once into the user's own cache."""
    return fetch_templates(USER_MODELS.parent / "test-files")


@pytest.fixture(scope="session")
def dead_url():
    """A port of our own on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch, dead_url):
    """Keep every test away from the user's data, keyring and other apps, and from the network."""
    root = tmp_path / "Zoë 田中"
    for name in (
        "MINDLOFT_MODEL",
        "OLLAMA_MODELS",
        "HF_TOKEN",
        "XDG_CACHE_HOME",
        "XDG_CONFIG_HOME",
        "XDG_DATA_HOME",
    ):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(root))
    monkeypatch.setenv("MINDLOFT_HOME", str(root / "data"))
    monkeypatch.setenv("MINDLOFT_MODELS", str(root / "models"))
    monkeypatch.setenv("HF_ENDPOINT", dead_url)
    monkeypatch.setenv("MINDLOFT_SERVERS", "")
    monkeypatch.setenv("MINDLOFT_CHESS_DOWNLOADS", dead_url)
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    monkeypatch.setattr(discovery, "OLLAMA_SERVICE_FOLDERS", ())
    return Folders.from_environment()


@pytest.fixture
def tiny(tiny_file, folders, monkeypatch):
    """The tiny model, installed in this test's models folder and named by MINDLOFT_MODEL."""
    model = find_listing("smollm2-135m").model(folders.models)
    folders.models.mkdir(parents=True, exist_ok=True)
    model.path.symlink_to(tiny_file)
    monkeypatch.setenv("MINDLOFT_MODEL", model.id)
    return model


@pytest.fixture(scope="session")
def encoder_files():
    """The real embedders and reranker, fetched once into the user's own models folder."""
    asyncio.run(Encoders(USER_MODELS).provide(DEFAULT_EMBEDDER, ignore))
    asyncio.run(Encoders(USER_MODELS).provide_multilingual(ignore))
    return USER_MODELS / "encoders"


@pytest.fixture
def encoders(encoder_files, folders):
    (folders.models / "encoders").mkdir(parents=True)
    for name in (DEFAULT_EMBEDDER, MULTILINGUAL, RERANKER, INFERENCE):
        Encoders(folders.models).folder(name).symlink_to(Encoders(USER_MODELS).folder(name))


@pytest.fixture(scope="session")
def sense_files():
    """The real Whisper, Piper, SmolVLM and DINOv2, fetched once into the user's own models folder."""
    for model in (WHISPER, LARGER_WHISPER, speaker(""), speaker(VOICES[2].id), DESCRIBER, COMPARER):
        asyncio.run(Senses(USER_MODELS).provide(model, ignore))
    return USER_MODELS / "senses"


@pytest.fixture
def senses(sense_files, folders, encoders):
    (folders.models / "senses").symlink_to(sense_files)


@pytest.fixture
def background(mind, monkeypatch):
    """Idle work runs, as it does in the window."""
    monkeypatch.setattr("mindloft.foundation.idle.PAUSE_S", 0)
    mind.idle.enabled = True


@pytest.fixture
def stockfish(folders):
    """The real engine, where it is installed or where set-up put it."""
    folders.models.mkdir(parents=True, exist_ok=True)
    if (USER_MODELS / "chess").is_dir():
        shutil.copytree(USER_MODELS / "chess", folders.chess, copy_function=os.symlink)
    return require_program("stockfish", supplies.find_engine(folders.chess) or folders.chess / "stockfish")


@pytest.fixture(scope="session")
def world_files():
    """The real Luanti and one world, made once in the user's own models folder."""

    async def generate():
        async with open_world(USER_MODELS / "world", 0, ignore):
            return USER_MODELS / "world"

    if not luanti_supplies.components(USER_MODELS / "world"):
        require_program("luantiserver")
    return asyncio.run(generate())


@pytest.fixture
def luanti(world_files, folders):
    folders.models.mkdir(parents=True, exist_ok=True)
    folders.world.symlink_to(world_files)
    return folders.world


@pytest.fixture
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the evaluation data is not at ../shared/data")
    return folder


@pytest.fixture
def hub(monkeypatch):
    monkeypatch.setattr("mindloft.foundation.hub.client.RETRY_DELAYS_S", (0.0, 0.0))
    with serving(FakeHub()) as app:
        monkeypatch.setenv("HF_ENDPOINT", app.url)
        yield app


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("mindloft.foundation.remote.engine.RETRY_DELAYS_S", (0.0, 0.0))
    with serving(FakeOpenAI()) as app:
        yield app


@pytest.fixture
def service():
    with serving(Service()) as app:
        yield app


@pytest.fixture
def elsewhere():
    """A second host."""
    with serving(Service()) as app:
        yield app


@pytest.fixture
async def granted(mind, tmp_path):
    """A folder that the agent has been granted."""
    (folder := tmp_path / "Work").mkdir()
    await mind.workshop.permissions.grant_folder((await mind.agents.find()).id, folder)
    return folder


@pytest.fixture
async def mind(folders):
    async with open_mind(folders, budget=8_000_000_000) as opened:
        yield opened


@pytest.fixture
async def scripted(mind, server):
    """The scripted server, as the chat model."""
    await mind.library.add_server(ServerForm(server.url))
    return server


@pytest.fixture
async def real(mind, tiny):
    """The tiny model, as the chat model."""
    await mind.pool.assign("reply", tiny)
    return tiny


@pytest.fixture
def engine(real, tmp_path, monkeypatch):
    """The tiny model's vocabulary and template, with a script in place of its weights, as the chat model."""
    (folder := tmp_path / "script").mkdir()
    monkeypatch.setenv("SCRIPTED_ENGINE", str(folder))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=os.pathsep)
    monkeypatch.setattr("mindloft.foundation.llama.jobs.WORKER", scripted_engine.WORKER)
    scripted = scripted_engine.ScriptedEngine(folder)
    scripted.says()
    return scripted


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
