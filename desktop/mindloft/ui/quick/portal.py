"""A global shortcut on Wayland, through the portal. The desktop asks the user, and has the last word."""

import asyncio
import uuid
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

from jeepney import DBusAddress, DBusErrorResponse, MatchRule, message_bus, new_method_call
from jeepney.io.asyncio import DBusRouter, open_dbus_router
from jeepney.wrappers import unwrap_msg

from mindloft.core.errors import InputError
from mindloft.drives.login import PORTAL_ID, add_portal_entry

_PORTAL = DBusAddress(
    "/org/freedesktop/portal/desktop",
    "org.freedesktop.portal.Desktop",
    "org.freedesktop.portal.GlobalShortcuts",
)
_REGISTRY = _PORTAL.with_interface("org.freedesktop.host.portal.Registry")
_SHORTCUT_ID = "quick-ask"


@asynccontextmanager
async def holding(modifiers: list[str], pressed: Callable[[], None]) -> AsyncIterator[None]:
    """Closing the connection ends the session, and with it the shortcut."""
    trigger = "+".join([*map(str.upper, modifiers), "space"])
    wish = {"description": ("s", "Open Quick ask"), "preferred_trigger": ("s", trigger)}
    await asyncio.to_thread(add_portal_entry)
    async with AsyncExitStack() as stack:
        try:
            bus = await stack.enter_async_context(open_dbus_router())
            # An older portal has no registry, and answers with an error that does no harm.
            await bus.send_and_get_reply(new_method_call(_REGISTRY, "Register", "sa{sv}", (PORTAL_ID, {})))
            activations = await _listen(
                stack, bus, MatchRule(interface=_PORTAL.interface, member="Activated")
            )
            made = await _request(stack, bus, "CreateSession", "", session_handle_token=("s", _token()))
            await _request(
                stack,
                bus,
                "BindShortcuts",
                "oa(sa{sv})s",
                made["session_handle"][1],
                [(_SHORTCUT_ID, wish)],
                "",
            )
        except (DBusErrorResponse, OSError, KeyError) as error:
            raise InputError("This desktop does not let programs have a global shortcut.") from error

        async def follow() -> None:
            while True:
                if (await activations.get()).body[1] == _SHORTCUT_ID:
                    pressed()

        stack.callback(asyncio.create_task(follow()).cancel)
        yield


async def _listen(stack: AsyncExitStack, bus: DBusRouter, rule: MatchRule) -> asyncio.Queue[Any]:
    await bus.send_and_get_reply(message_bus.AddMatch(rule))
    queue: asyncio.Queue[Any] = stack.enter_context(bus.filter(rule, bufsize=8))
    return queue


async def _request(
    stack: AsyncExitStack, bus: DBusRouter, method: str, signature: str, *arguments: object, **options: object
) -> dict[str, Any]:
    """A portal answers later, with a signal on a path that is made from our name and a token."""
    token, sender = _token(), bus.unique_name.lstrip(":").replace(".", "_")
    rule = MatchRule(member="Response", path=f"{_PORTAL.object_path}/request/{sender}/{token}")
    responses = await _listen(stack, bus, rule)
    body = (*arguments, {"handle_token": ("s", token), **options})
    unwrap_msg(await bus.send_and_get_reply(new_method_call(_PORTAL, method, f"{signature}a{{sv}}", body)))
    refused, results = (await responses.get()).body
    if refused:
        raise InputError("The desktop did not allow this shortcut.")
    return dict(results)


def _token() -> str:
    return f"mindloft_{uuid.uuid4().hex}"
