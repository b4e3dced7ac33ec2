import pytest

from mindloft.foundation.library import ServerForm
from mindloft.ui.assembly import prepare_models
from tests.support.helpers import until
from tests.support.makes import Ollama
from tests.support.servers import calling, serving


async def test_the_first_run_offers_a_model_and_a_message_waits_for_it(hub, tiny_file, person, mind):
    hub.repos["ggml-org/SmolLM3-3B-GGUF"] = {"SmolLM3-Q4_K_M.gguf": tiny_file.read_bytes()}
    hub.faults = ["hold", "hold"]
    await person.sees("SmolLM3 3B suits this computer. It takes 1.9 GB")
    assert not hub.starts
    await person.click("Download SmolLM3 3B")
    await person.sees("of 145 MB")
    await until(lambda: any(path.stat().st_size for path in mind.folders.models.rglob("*.partial")))
    await person.click("Pause")
    await person.click("Resume SmolLM3 3B")
    await person.type("Message", "What is the capital of France?")
    await person.find("Stop")
    await until(lambda: len(hub.starts) == 2)
    assert not person.replies()
    hub.gate.set()
    await until(person.replies)
    assert hub.starts[1] > 0
    assert "suits this computer" not in person.text()


@pytest.fixture
def ollama(monkeypatch):
    with serving(Ollama()) as server:
        monkeypatch.setenv("MINDLOFT_SERVERS", server.url)
        yield server


async def test_the_first_run_offers_a_server_that_is_running(ollama, person, mind):
    await person.sees("already has qwen3:4b.")
    await person.click("Use one that is here")
    await person.click("Add qwen3:4b")
    await until(lambda: mind.pool.chat_model.name == "qwen3:4b")


async def test_a_failed_download_says_why_and_can_be_tried_again(person):
    await person.click("Download SmolLM3 3B")
    await person.sees("Cannot reach the model hub")
    assert await person.find("Download SmolLM3 3B")


async def test_adding_measuring_choosing_and_removing(person, mind, server, tiny_file, tmp_path):
    await person.go("Models")
    await person.sees("1.9 GB · Apache-2.0 · fits this computer")
    (tmp_path / "notes.gguf").write_text("Not a model")
    await person.type("Search for a model", str(tmp_path / "notes.gguf"))
    await person.sees("notes.gguf is not a usable chat model")
    assert (await person.find("Search for a model")).text().endswith("notes.gguf")
    await person.type("Search for a model", str(tiny_file))
    await person.click("Measure the speed of smollm2-135m")
    await person.sees("words a second", seconds=60)

    server.key = "sesame"
    await person.click("From a server, such as Ollama or LM Studio")
    await person.type("Server key", "sesame", enter=False)
    await person.type("Server address", server.url)
    await person.sees("kept for this run only")
    await person.choose("Summarising", "scripted")
    await person.click("Use scripted for chat")
    await until(lambda: mind.pool.chat_model.name == "scripted" and mind.pool.assigned("summarise"))
    await person.click("Chat")
    await person.send("Hello")
    assert person.replies() == ["I see."]

    await person.go("Models")
    await person.click("Remove scripted")
    await person.click("Remove")
    await until(lambda: not person.all("Remove scripted") and not mind.pool.assigned("summarise"))


async def test_a_new_chat_model_is_tested_at_idle_and_the_user_can_overrule_it(person, mind, server):
    mind.idle.enabled = True
    prepare_models(mind, person.window, load=False)
    server.probe_script = [calling("get_forecast", {"city": city, "days": 3}) for city in ("Lisbon", "Oslo")]
    model, _ = await mind.library.add_server(ServerForm(server.url))
    await person.go("Models")
    await person.sees("It gets the whole chat")
    await person.choose("How scripted uses tools", "With guidance")
    await person.sees("It is shown examples")
    await person.click("Test how scripted uses tools")
    await person.sees("scripted is “Within limits”")
    assert mind.pool.abilities.of(model) == "guided"
    automatic = "Automatic: within limits"
    await until(
        lambda: [box for box in person.all("How scripted uses tools") if box.itemText(0) == automatic]
    )
    await person.choose("How scripted uses tools", automatic)
    await until(lambda: mind.pool.abilities.of(model) == "native")


async def test_a_model_is_picked_from_a_server_s_list(person, mind, server):
    server.models.append({"id": "second"})
    await person.go("Models")
    await person.click("From a server, such as Ollama or LM Studio")
    await person.type("Server address", server.url)
    await person.sees("This server has 2 models.")
    await person.choose("Server model", "second")
    await person.click("Add server")
    await person.sees("Added second.")
    assert mind.pool.chat_model.served_as == "second"


async def test_the_hub_is_searched(hub, tiny_file, person):
    hub.repos["someone/Pocket-GGUF"] = {"pocket-Q4_K_M.gguf": tiny_file.read_bytes()}
    await person.go("Models")
    await person.type("Search for a model", "giant")
    await person.sees("No model that Mindloft can run is called “giant”")
    await person.type("Search for a model", "pocket")
    await person.click("Download someone/Pocket-GGUF")
    await person.sees("Added pocket", 60)
