"""A keyring that is locked, or does not answer, is never taken for an empty one."""

import keyring
import pytest
from keyring.backend import KeyringBackend
from keyring.errors import KeyringLocked

from mindloft.core.errors import MindloftError
from mindloft.foundation.library import ServerForm
from mindloft.mind import open_mind
from mindloft.server.hosting import hosting
from mindloft.upkeep.housekeeping import uninstall
from tests.support.helpers import ask, refusal

KEY = "sk-test-4f9a1c77e2"


class Ring(KeyringBackend):
    """The next ``failures`` calls fail, as when the user dismisses one unlock prompt and accepts the next."""

    viable = False
    priority = 5

    def __init__(self, error):
        super().__init__()
        self.held, self.error, self.failures = {}, error, 0

    def _open(self):
        if self.failures:
            self.failures -= 1
            raise self.error
        return self.held

    def get_password(self, service, username):
        return self._open().get(username)

    def set_password(self, service, username, password):
        self._open()[username] = password

    def delete_password(self, service, username):
        del self._open()[username]


@pytest.fixture(params=[KeyringLocked(), ConnectionResetError()], ids=["locked", "unreachable"])
def ring(request, monkeypatch):
    backend = Ring(request.param)
    monkeypatch.setattr(keyring, "get_keyring", lambda: backend)
    return backend


@pytest.fixture
async def keyed(ring, server, folders):
    """An earlier run stored a server's key."""
    server.key = KEY
    async with open_mind(folders) as mind:
        model, _ = await mind.library.add_server(ServerForm(server.url, key=KEY))
    ring.failures = 100
    return model


async def test_serve_says_that_it_is_locked_and_keeps_the_token(ring, mind):
    ring.held["server token"], ring.failures = "ml-saved", 1
    with pytest.raises(MindloftError, match="keyring is locked"):
        async with hosting(mind, 0):
            pass
    async with hosting(mind, 0) as address:
        assert address.token == ring.held["server token"] == "ml-saved"


async def test_a_server_s_key_is_not_said_to_be_missing(keyed, ring, mind):
    assert "keyring is locked" in (await ask(mind, "Hello")).reply.error
    ring.failures = 0
    assert (await ask(mind, "Hello")).reply.text == "I see."


async def test_a_new_key_is_not_dropped_for_want_of_a_keyring(ring, server, mind):
    ring.failures = 100
    with pytest.raises(MindloftError, match="keyring is locked"):
        await mind.library.add_server(ServerForm(server.url, key=KEY))


async def test_removing_a_model_leaves_no_key_behind(keyed, mind):
    assert "keyring is locked" in await refusal(mind, "models remove", name=keyed.id)
    assert mind.pool.get(keyed.id)


async def test_uninstalling_does_not_claim_to_have_removed_the_keys(keyed, folders):
    with pytest.raises(MindloftError, match="keyring is locked"):
        await uninstall(folders, with_data=True)
    assert folders.database.exists()
