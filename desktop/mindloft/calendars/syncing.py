"""Keeping subscriptions and CalDAV calendars in step with their servers.

A change is stored here first, and waits until it can be sent. It is sent only over the version that it was
made from. If that has been edited elsewhere, the server's version stands, and ours is kept as a copy.
"""

import asyncio
import logging
import os
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress

from msgspec.structs import replace

from mindloft.agents.feeds import FeedKeys
from mindloft.calendars import editing
from mindloft.calendars.caldav import ChangedError, Item, RefusedError, RejectedError, Server
from mindloft.calendars.ics import Contents, read_calendar, read_text
from mindloft.calendars.parsing import folded
from mindloft.calendars.store import Calendar, Calendars, Event
from mindloft.core.errors import MindloftError, ToolError, locate
from mindloft.core.text import shorten
from mindloft.foundation.network import Purpose, is_forbidden
from mindloft.specialists.http import Outgoing, checked_url, host_of, send, with_keys
from mindloft.store.secrets import Secrets

log = logging.getLogger(__name__)

FRESH_S = 900.0
_RETRY_S = 300.0
_IN_A_TURN_S, _FETCH_S = 8.0, 60.0
_AT_ONCE = 100
_REFUSED = "Enter the password again."


def secret_name(calendar: Calendar) -> str:
    return f"calendar {calendar.id}"


class Syncer:
    def __init__(
        self, calendars: Calendars, secrets: Secrets, tell: Callable[[str, str], Awaitable[None]]
    ) -> None:
        """``tell`` leaves a title and a text where the user will find them."""
        self._calendars = calendars
        self._secrets = secrets
        self._tell = tell
        self._locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._task: asyncio.Task[None] | None = None

    def start(self) -> None:
        self._task = self._task or asyncio.create_task(self._run())

    async def stop(self) -> None:
        if task := self._task:
            self._task = None
            task.cancel()
            await asyncio.wait([task])

    async def freshen(self) -> None:
        """Before a command reads the calendars, where nothing syncs them in the background."""
        if not self._task:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._sync_those_due(), _IN_A_TURN_S)

    async def send_now(self, calendar: Calendar) -> bool:
        """Whether nothing is left waiting. It does not hold a turn up for long."""
        if calendar.kind != "caldav":
            return True
        if not is_forbidden() and not calendar.problem.endswith(_REFUSED):
            with suppress(TimeoutError):
                await asyncio.wait_for(self.sync(calendar), _IN_A_TURN_S)
        return not await self._calendars.of_calendar(calendar.id, waiting=True)

    async def sync(self, calendar: Calendar) -> str:
        """Returns the problem, which is also stored with the calendar, or else nothing."""
        async with self._locks[calendar.id]:
            try:
                problems = await (
                    self._exchange(calendar) if calendar.kind == "caldav" else self._mirror(calendar)
                )
                at, problem = time.time(), shorten(" ".join(problems), 400)
            except RefusedError as error:
                at, problem = None, f"{error} {_REFUSED}"
            except MindloftError as error:
                at, problem = None, str(error)
            await self._calendars.note_sync(calendar.id, at, problem)
            return problem

    async def fetch(self, address: str) -> Contents:
        """A subscription's events."""
        url, keys = await FeedKeys(self._secrets).reveal(address)
        try:
            async with asyncio.timeout(_FETCH_S):
                page = await send(
                    with_keys(Outgoing("GET", checked_url(url)), keys), purpose=Purpose.CALENDAR
                )
        except TimeoutError:
            raise ToolError(f"{host_of(url)} took too long.") from None
        if page.status != 200 or not page.whole:
            raise ToolError(f"{host_of(url)} gave no calendar, or one too large (status {page.status}).")
        return await asyncio.to_thread(read_calendar, page.data, host_of(url))

    async def _run(self) -> None:
        while True:
            try:
                await self._sync_those_due()
            except Exception as error:  # noqa: BLE001 - a full disk must not end syncing for good
                log.warning("Calendars could not be synced: %s", locate(error))
            await asyncio.sleep(_RETRY_S)

    async def _sync_those_due(self) -> None:
        """A password that was refused is not tried again, which could lock the account."""
        for calendar in await self._calendars.all():
            if is_forbidden() or not calendar.is_remote or calendar.problem.endswith(_REFUSED):
                continue
            is_stale = abs(time.time() - calendar.synced_at) > FRESH_S
            if is_stale or await self._calendars.of_calendar(calendar.id, waiting=True):
                await self.sync(calendar)

    async def _mirror(self, calendar: Calendar) -> list[str]:
        contents = await self.fetch(calendar.address)
        await self._calendars.mirror(
            calendar.id, [Event.of(entry, calendar.id) for entry in contents.entries]
        )
        return list(contents.left_out)

    async def _exchange(self, calendar: Calendar) -> list[str]:
        server = Server(calendar.address, calendar.login, await self._password(calendar))
        for event in await self._calendars.of_calendar(calendar.id, waiting=True):
            await self._send(server, calendar, event)
        return await self._receive(server, calendar)

    async def _password(self, calendar: Calendar) -> str:
        variable = calendar.password_variable
        password = os.environ.get(variable) if variable else await self._secrets.get(secret_name(calendar))
        if not password:
            raise ToolError(
                f"{variable} is not set." if variable else f"Its password is not in the keyring. {_REFUSED}"
            )
        return password

    async def _send(self, server: Server, calendar: Calendar, event: Event) -> None:
        href = event.href or server.href_for(event.id)
        try:
            if event.waiting == "delete":
                await server.delete(href, event.etag)
                await self._calendars.note_sent(event, "")
            else:
                await self._calendars.note_sent(event, await server.put(href, event.etag, folded(event.ical)))
        except ChangedError:
            theirs = next(iter(await server.fetch([href])), None)
            await self._reconcile(server, calendar, event, theirs)
        except RejectedError as error:
            await self._give_way(calendar, event, next(iter(await server.fetch([href])), None), str(error))

    async def _reconcile(self, server: Server, calendar: Calendar, ours: Event, theirs: Item | None) -> None:
        """The server's version may be our own, if a connection dropped before its answer came."""
        if not theirs:
            if ours.waiting == "delete":
                await self._calendars.note_sent(ours, "")
            else:
                await self._give_way(calendar, ours, None, "It was deleted elsewhere.")
            return
        is_latest = _is_same(theirs.text, ours.ical)
        earlier = await self._calendars.earlier_texts(ours.id)
        if is_latest and ours.waiting == "put":
            await self._calendars.note_sent(ours, theirs.etag)
        elif theirs.etag not in ("", ours.etag) and (
            is_latest or any(_is_same(theirs.text, text) for text in earlier)
        ):
            await self._calendars.note_sent(ours, theirs.etag, is_done=False)
            await self._send(server, calendar, replace(ours, etag=theirs.etag))
        else:
            await self._give_way(calendar, ours, theirs, "It was changed elsewhere.")

    async def _give_way(self, calendar: Calendar, ours: Event, theirs: Item | None, reason: str) -> None:
        copy = editing.as_copy(ours.ical, "your version") if ours.waiting == "put" else ""
        stored = _stored(theirs, calendar, ours.id)[0] if theirs else None
        if await self._calendars.give_way(ours, stored, copy):
            outcome = (
                "Your version is kept in the calendar on this computer." if copy else "It was not deleted."
            )
            await self._tell(
                f"Not changed in {calendar.name}", f"“{shorten(ours.title, 80)}”: {reason} {outcome}"
            )

    async def _receive(self, server: Server, calendar: Calendar) -> list[str]:
        own = {
            event.href or server.href_for(event.id): event
            for event in await self._calendars.of_calendar(calendar.id)
        }
        etags, problems = await server.etags(), []
        wanted = [
            href for href, etag in etags.items() if href not in own or not etag or own[href].etag != etag
        ]
        for start in range(0, len(wanted), _AT_ONCE):
            events = []
            for item in await server.fetch(wanted[start : start + _AT_ONCE]):
                event, left_out = _stored(item, calendar, own[item.href].id if item.href in own else "")
                events.append(event)
                problems += left_out
            await self._calendars.receive(events, ())
        await self._calendars.receive((), [event.id for href, event in own.items() if href not in etags])
        return problems


def _stored(item: Item, calendar: Calendar, event_id: str) -> tuple[Event, list[str]]:
    """What is no event, such as a task, is kept as a bare mark, so that it is not fetched again."""
    try:
        contents = read_text(item.text, calendar.name)
    except MindloftError as error:
        contents = Contents((), [str(error)])
    event = (
        Event.of(contents.entries[0], calendar.id, event_id)
        if contents.entries
        else Event.mark(calendar.id, event_id)
    )
    return replace(event, href=item.href, etag=item.etag), list(contents.left_out)


def _is_same(theirs: str, ours: str) -> bool:
    try:
        return editing.substance(read_text(theirs, "").entries[0].ical) == editing.substance(ours)
    except (MindloftError, ValueError, IndexError):
        return False
