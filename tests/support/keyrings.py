"""A keyring that lives as long as one test, for tests that only need to see what went into it."""

from keyring.backend import KeyringBackend


class MemoryKeyring(KeyringBackend):
    priority = 0
    """So that the library never picks it by itself."""

    def __init__(self):
        super().__init__()
        self.held = {}

    def get_password(self, service, username):
        return self.held.get(username)

    def set_password(self, service, username, password):
        self.held[username] = password

    def delete_password(self, service, username):
        del self.held[username]
