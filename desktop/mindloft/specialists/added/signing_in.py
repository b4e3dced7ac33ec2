"""Signing in to a remote MCP server in the browser.

Its tokens are too long for some keyrings. So they lie encrypted in the data folder, and the keyring
has their key.
"""

import asyncio
import hashlib
import shutil
import webbrowser
from pathlib import Path
from typing import TYPE_CHECKING

from mindloft.core.errors import ToolError
from mindloft.foundation.network import Purpose, new_client

if TYPE_CHECKING:
    from mcp.client.oauth import BrowserAuth

SIGN_IN = "<sign-in>"
"""The name of the secret that is that key."""
SIGN_IN_S = 300.0
_READ_S = 30.0


class NotSignedInError(ToolError):
    """A server wants a key or a sign-in, and got none that it accepts."""


class SignIns:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def at(self, url: str, key: str) -> "BrowserAuth":
        from mcp.client.oauth import BrowserAuth, FileOAuthStore

        return BrowserAuth(
            "Mindloft",
            store=FileOAuthStore(self._folder_of(key), encryption_key=key),
            http_client_factory=lambda: new_client(url, Purpose.TOOL, None, _READ_S),
            open_url=lambda address: asyncio.to_thread(webbrowser.open, address),
        )

    def forget(self, key: str) -> None:
        shutil.rmtree(self._folder_of(key), ignore_errors=True)

    def _folder_of(self, key: str) -> Path:
        return self._folder / hashlib.sha256(key.encode()).hexdigest()[:16]
