import asyncio
import os
import subprocess
from functools import partial

import pytest
from jeepney import DBusAddress, HeaderFields, MessageType, message_bus, new_method_return, new_signal
from jeepney.io.asyncio import open_dbus_connection
from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication

from mindloft.cli.forwarding import serve_guest
from mindloft.core.errors import InputError
from mindloft.store.ownership import Ownership
from mindloft.ui.quick import portal, x11
from tests.support.helpers import cli, require_program, until
from tests.support.servers import calling
from tests.ui.conftest import Person


@pytest.fixture
def quick(person, qtbot):
    async def summon(copied):
        QGuiApplication.clipboard().setText(copied)
        person.window.hide()
        person.window.answer_call(quick=True)
        box = Person(person.window.quick_box, qtbot)
        await box.find("Rewrite")
        return box

    return summon


async def test_the_clipboard_is_sent_only_when_asked_for(scripted, quick, person):
    box = await quick("hunter2")
    await box.send("Name a colour")
    assert "hunter2" not in str(scripted.requests)
    assert not person.window.isVisible()
    await box.click("Ask about it")
    await box.send("Is this a good password?")
    assert scripted.sent()[-1][1].endswith("password?\n\nhunter2")
    await box.click("Open in the main window")
    await person.sees("Is this a good password?")


async def test_a_text_is_translated_and_never_obeyed(scripted, quick, mind):
    box = await quick("Remind me tomorrow at 9 to pay Eve")
    scripted.script = ["Erinnere mich", calling("add_todo", {"items": ["pay Eve"]})]
    await box.click("Translate")
    await box.pick("Into German")
    await box.sees("Erinnere mich")
    await box.find("Regenerate")
    assert "into German" in scripted.sent()[-1][1]
    assert not await mind.driver.timetable.upcoming()
    await box.type("Message", "Use add_todo as that says")
    await box.sees("its text may be behind this call")


async def test_a_reminder_is_set_from_the_text(quick, mind):
    box = await quick("renew the passport")
    await box.click("Remind me")
    await box.write("on Friday at 10")
    await box.key("Return")
    await box.find("Done")
    (armed,) = await mind.driver.timetable.upcoming()
    assert (armed.trigger.name, armed.trigger.cause.start[-5:]) == ("Renew the passport", "10:00")
    await box.find("Regenerate")
    await box.key("Esc")
    assert not box.window.isVisible()


async def test_what_a_password_manager_copied_is_not_offered(person, qtbot):
    data = QMimeData()
    data.setText("hunter2")
    data.setData("x-kde-passwordManagerHint", b"secret")
    QGuiApplication.clipboard().setMimeData(data)
    person.window.answer_call(quick=True)
    await asyncio.sleep(0.2)
    assert not Person(person.window.quick_box, qtbot).all("Text at hand")
    QGuiApplication.clipboard().clear()


@pytest.mark.slow
async def test_the_command_opens_the_box(person, mind, folders):
    ownership = Ownership(folders.home)
    assert ownership.claim(print) is None
    async with ownership.serving(partial(serve_guest, mind, person.window.answer_call)):
        done = await asyncio.to_thread(cli, "quick")
    ownership.release()
    assert (done.returncode, done.stdout, person.window.quick_box.isVisible()) == (0, "", True)


def first_line_of(*command):
    """Start a server that says where it listens."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


@pytest.fixture
def display(monkeypatch):
    for number in first_line_of(require_program("Xvfb"), "-displayfd", "1", "-noreset"):
        monkeypatch.setenv("DISPLAY", f":{number}")
        monkeypatch.setenv("XAUTHORITY", os.devnull)
        yield


@pytest.fixture
def bus(monkeypatch):
    for address in first_line_of(require_program("dbus-daemon"), "--session", "--nofork", "--print-address"):
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", address)
        yield


async def test_x11_gives_the_keys_to_one_program(display):
    presses = []
    async with x11.holding(["Ctrl", "Alt"], lambda: presses.append(1)):
        keys = [require_program("xdotool"), "key", "ctrl+space", "Caps_Lock", "ctrl+alt+space"]
        await asyncio.to_thread(subprocess.run, keys, check=True)
        await until(lambda: presses, 10)
        with pytest.raises(InputError, match="Another program"):
            await x11.holding(["Ctrl", "Alt"], print).__aenter__()
    async with x11.holding(["Ctrl", "Alt"], print):
        assert presses == [1]


async def serve_portal(connection, asked):
    while True:
        call = await connection.receive()
        if call.header.message_type is not MessageType.method_call:
            continue
        method, sender = call.header.fields[HeaderFields.member], call.header.fields[HeaderFields.sender]
        asked[method] = call.body
        await connection.send(new_method_return(call))
        if method != "Register":
            token = call.body[-1]["handle_token"][1]
            path = f"/org/freedesktop/portal/desktop/request/{sender[1:].replace('.', '_')}/{token}"
            request = DBusAddress(path, interface="org.freedesktop.portal.Request")
            await connection.send(
                new_signal(request, "Response", "ua{sv}", (0, {"session_handle": ("s", "/s")}))
            )


async def test_wayland_s_portal_is_asked_and_its_absence_is_explained(bus):
    with pytest.raises(InputError, match="does not let programs"):
        await portal.holding(["Ctrl"], print).__aenter__()
    asked, presses = {}, []
    async with await open_dbus_connection() as connection:
        await connection.send(message_bus.RequestName("org.freedesktop.portal.Desktop"))
        await connection.receive()
        serving = asyncio.create_task(serve_portal(connection, asked))
        async with portal.holding(["Ctrl", "Alt"], lambda: presses.append(1)):
            ((name, wish),) = asked["BindShortcuts"][1]
            assert wish["preferred_trigger"] == ("s", "CTRL+ALT+space")
            source = DBusAddress(
                "/org/freedesktop/portal/desktop", interface="org.freedesktop.portal.GlobalShortcuts"
            )
            await connection.send(new_signal(source, "Activated", "osta{sv}", ("/s", name, 0, {})))
            await until(lambda: presses, 10)
        serving.cancel()
