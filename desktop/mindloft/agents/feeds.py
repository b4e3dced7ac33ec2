"""A private feed's address is stored without its password or key, and with a mark that finds those again."""

import json
import re
import uuid
from dataclasses import dataclass

from mindloft.core.address_keys import Keys, split_address
from mindloft.core.errors import ToolError
from mindloft.store.secrets import Secrets

_MARK = re.compile(r"#key-([0-9a-f]{12})$")


def keyring_name(feed: str) -> str:
    """Empty for a feed that has no key."""
    mark = _MARK.search(feed)
    return f"feed {mark[1]}" if mark else ""


@dataclass(frozen=True)
class FeedKeys:
    secrets: Secrets

    async def hide(self, feed: str) -> tuple[str, bool]:
        """The address to store, and whether what was taken out of it will outlast this run."""
        address, keys = split_address(feed)
        if not keys:
            return feed, True
        marked = f"{address.partition('#')[0]}#key-{uuid.uuid4().hex[:12]}"
        return marked, await self.secrets.put(keyring_name(marked), json.dumps(keys))

    async def reveal(self, feed: str) -> tuple[str, Keys]:
        """The address to fetch, and its keys."""
        if not (name := keyring_name(feed)):
            return split_address(feed)
        address = _MARK.sub("", feed)
        if not (stored := await self.secrets.get(name)):
            raise ToolError(f"The key for {address} is not in the keyring. Enter the feed's address again.")
        return address, json.loads(stored)
