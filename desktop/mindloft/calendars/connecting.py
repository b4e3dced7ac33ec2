"""Adding and removing calendars."""

import asyncio
import re
from dataclasses import dataclass
from pathlib import Path

from mindloft.agents.feeds import FeedKeys, keyring_name
from mindloft.calendars.caldav import Server
from mindloft.calendars.files import read_file
from mindloft.calendars.store import LOCAL, Calendar, Calendars
from mindloft.calendars.syncing import Syncer, secret_name
from mindloft.chats.records import new_id
from mindloft.core.errors import InputError
from mindloft.core.text import clean, shorten
from mindloft.specialists.http import checked_url, host_of
from mindloft.store.erasure import Erasure
from mindloft.store.secrets import Secrets

NO_KEYRING = "This computer has no keyring, so the password lasts only until Mindloft closes."
_LONGEST_NAME = 60


@dataclass(frozen=True)
class Login:
    user: str
    password: str
    variable: str = ""
    """The environment variable that the password came from, and will again."""


@dataclass(frozen=True)
class Added:
    calendars: list[Calendar]
    warnings: list[str]


@dataclass(frozen=True)
class Connector:
    calendars: Calendars
    syncer: Syncer
    secrets: Secrets
    erasure: Erasure

    async def add(self, source: str, login: Login | None = None, name: str = "") -> Added:
        """A file, a subscription's address, or with a ``login`` a CalDAV server or calendar."""
        source = source.strip()
        if login:
            return await self._add_account(checked_url(source), login, name)
        if re.match(r"(?i)(https?|webcals?)://", source):
            return await self._subscribe(re.sub(r"(?i)^webcals?", "https", source), name)
        path = Path(source).expanduser().resolve()
        contents = await asyncio.to_thread(read_file, path)
        calendar = Calendar(new_id(), _named(name or contents.name or path.stem), "file", str(path))
        return Added(await self._keep([calendar]), list(contents.left_out))

    async def set_password(self, calendar: Calendar, password: str) -> list[str]:
        """For every calendar of that account. It is tried before it is kept. Returns any warnings."""
        if calendar.kind != "caldav":
            raise InputError(f"{calendar.name} needs no password.")
        await Server(calendar.address, calendar.login, password).etags()
        account, warnings = (host_of(calendar.address), calendar.login), []
        for own in await self.calendars.all():
            if own.kind == "caldav" and (host_of(own.address), own.login) == account:
                if not await self.secrets.put(secret_name(own), password):
                    warnings = [NO_KEYRING]
                await self.syncer.sync(own)
        return warnings

    async def remove(self, calendar: Calendar, *, anyway: bool = False) -> None:
        """Its events are erased from this computer, and stay on its server or in its file."""
        if calendar.id == LOCAL:
            raise InputError("The calendar on this computer cannot be removed.")
        if not anyway and (waiting := await self.calendars.of_calendar(calendar.id, waiting=True)):
            raise InputError(
                f"{calendar.name} has changes that are not yet on its server ({len(waiting)}). Sync it first."
            )
        if secret := secret_name(calendar) if calendar.kind == "caldav" else keyring_name(calendar.address):
            await self.secrets.delete(secret)
        await self.erasure.erase(
            lambda db: db.execute("DELETE FROM calendars WHERE id = ?", (calendar.id,)), derived=False
        )
        self.calendars.changed.notify(None)

    async def _subscribe(self, url: str, name: str) -> Added:
        address, lasts = await FeedKeys(self.secrets).hide(checked_url(url, with_login=True))
        contents = await self.syncer.fetch(address)
        calendar = Calendar(
            new_id(), _named(name or contents.name or host_of(address)), "subscription", address
        )
        added = await self._keep([calendar])
        return Added(added, [*contents.left_out, *([] if lasts else [NO_KEYRING])])

    async def _add_account(self, url: str, login: Login, name: str) -> Added:
        found = await Server(url, login.user, login.password).discover()
        for collection in found:
            Server(url, login.user, login.password).require_trusted(collection.url)
        names = [name if name and len(found) == 1 else collection.name for collection in found]
        calendars = [
            Calendar(new_id(), _named(own), "caldav", collection.url, login.user, login.variable)
            for own, collection in zip(names, found, strict=True)
        ]
        calendars, warnings = await self._new(calendars), []
        for calendar in calendars if not login.variable else ():
            if not await self.secrets.put(secret_name(calendar), login.password):
                warnings = [NO_KEYRING]
        added = await self._keep(calendars)
        return Added(added, [*warnings, *(calendar.problem for calendar in added if calendar.problem)])

    async def _new(self, calendars: list[Calendar]) -> list[Calendar]:
        known = {calendar.address for calendar in await self.calendars.all()}
        if not (new := [calendar for calendar in calendars if calendar.address not in known]):
            raise InputError("That calendar has been added already.")
        return new

    async def _keep(self, calendars: list[Calendar]) -> list[Calendar]:
        for calendar in await self._new(calendars):
            await self.calendars.add(calendar)
            if calendar.is_remote:
                await self.syncer.sync(calendar)
        return [await self.calendars.find(calendar.id) for calendar in calendars]


def _named(name: str) -> str:
    return shorten(clean(name), _LONGEST_NAME) or "Calendar"
