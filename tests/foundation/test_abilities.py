from mindloft.foundation.abilities import Abilities
from mindloft.foundation.library import ServerForm
from mindloft.foundation.specs import LocalModel
from mindloft.store.settings import Settings


async def test_the_user_comes_before_the_profile_which_comes_before_the_probe(mind):
    abilities, small = mind.pool.abilities, mind.pool.get("smollm3-3b")
    unknown = LocalModel("other", "Other", "other.gguf", 1, 1, 4096, "file")
    assert (abilities.of(small), abilities.of(unknown)) == ("guided", "guided")
    for model in (small, unknown):
        await abilities.record(model, "capable")
    assert (abilities.of(small), abilities.of(unknown)) == ("guided", "capable")
    await abilities.choose(small, "native")
    assert abilities.of(small) == "native"
    await abilities.choose(small, None)
    assert abilities.of(small) == "guided"


async def test_what_is_known_of_a_server_is_stored_and_goes_with_the_model(mind, server):
    model, _ = await mind.library.add_server(ServerForm(server.url))
    assert mind.pool.abilities.of(model) == "native"
    await mind.pool.abilities.refused_tools(model)
    assert Abilities(await Settings.load(mind._database), mind.pool.changed).of(model) == "guided"
    await mind.pool.abilities.choose(model, "capable")
    await mind.library.remove(model)
    again, _ = await mind.library.add_server(ServerForm(server.url))
    assert (again.id, mind.pool.abilities.of(again), server.requests) == (model.id, "native", [])
