"""The window on a PulseAudio server of our own: a null sink is the speaker, and another feeds the microphone.

Qt connects to the sound server once, so the server lasts for the whole run and its devices come and go.
"""

import asyncio
import subprocess
import tempfile
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QProgressBar

from benchmarks.specimens import draw_lines
from mindloft.core.events import ignore
from mindloft.foundation.senses.jobs import Sound
from mindloft.lui.listening import loudness
from tests.support.helpers import require_program, until, wait_for
from tests.support.servers import HOLD
from tests.support.sounds import recording

STORY = "The keeper climbed the stairs of the lighthouse and lit the great lamp. " * 12


@pytest.fixture(scope="session")
def sound_server():
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        socket = Path(folder, "socket")
        for name, value in {
            "PULSE_SERVER": f"unix:{socket}",
            "PULSE_RUNTIME_PATH": folder,
            "PULSE_STATE_PATH": folder,
            "PULSE_COOKIE": f"{folder}/cookie",
            "QT_AUDIO_BACKEND": "pulseaudio",
        }.items():
            patch.setenv(name, value)
        command = [
            require_program("pulseaudio"),
            "-n",
            "--exit-idle-time=-1",
            "--disable-shm",
            "-L",
            f"module-native-protocol-unix auth-anonymous=1 socket={socket}",
        ]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
            try:
                wait_for(socket.exists)
                yield
            finally:
                server.terminate()


def pactl(*arguments):
    return subprocess.check_output(["pactl", *arguments], text=True).strip()


async def devices_are(count):
    from PySide6.QtMultimedia import QMediaDevices

    await until(
        lambda: (
            len(QMediaDevices.audioInputs()) == min(count, 1) and len(QMediaDevices.audioOutputs()) == count
        )
    )
    await asyncio.sleep(0.2)


@pytest.fixture
async def devices(sound_server, senses):
    modules = [
        pactl("load-module", "module-null-sink", f"sink_name={each}", "norewinds=1")
        for each in ("speaker", "room")
    ]
    modules.append(
        pactl("load-module", "module-remap-source", "master=room.monitor", "source_name=microphone")
    )
    pactl("set-default-sink", "speaker")
    pactl("set-default-source", "microphone")
    await devices_are(2)
    yield
    for each in reversed(modules):
        pactl("unload-module", each)


@pytest.fixture
async def say(mind, senses, tmp_path):
    """Both models are loaded first, or a slow computer would use up the microphone's patience."""
    await mind.senses.transcribe(await mind.senses.speak("Ready.", "", ignore), ignore)

    async def into_the_microphone(text):
        path = await recording(mind, tmp_path / "said.wav", text)
        await (
            await asyncio.create_subprocess_exec("paplay", "--device=room", "--latency-msec=50", path)
        ).wait()

    return into_the_microphone


@pytest.fixture
def overheard(devices, tmp_path):
    """A file of all that has come out of the speaker."""
    command = [
        "parec",
        "--device=speaker.monitor",
        "--format=s16le",
        "--channels=1",
        "--rate=16000",
        "--latency-msec=50",
    ]
    with (
        (path := tmp_path / "speaker.raw").open("wb") as file,
        subprocess.Popen(command, stdout=file) as process,
    ):
        yield path
        process.terminate()


def sounding(path):
    last = path.read_bytes()[-32_000:]
    return len(last) == 32_000 and loudness(last) > 0.002


async def words_in(mind, path):
    return " ".join(
        each.text for each in await mind.senses.transcribe(Sound(path.read_bytes(), 16_000), ignore)
    ).lower()


async def test_with_no_microphone_and_no_speaker_each_is_named(sound_server, scripted, person):
    await devices_are(0)
    await person.click("Dictate")
    await person.sees("There is no microphone")
    await person.send("Hello")
    await person.click("Read aloud")
    await person.sees("There is no speaker")


async def test_dictation_ends_by_itself_and_can_be_edited_before_it_is_sent(
    devices, scripted, person, say, qtbot
):
    await person.click("Dictate")
    levels, meter = [], await person.find("Microphone level", QProgressBar)
    meter.valueChanged.connect(levels.append)
    await say("Please water the garden this evening.")
    message = await person.find("Message")
    await until(lambda: message.toPlainText() or "No speech" in person.text(), 90)
    assert "garden" in message.toPlainText().lower(), person.text()
    assert (max(levels) > 40, scripted.requests) == (True, [])
    qtbot.keyClicks(message, " Thanks.")
    qtbot.keyClick(message, Qt.Key.Key_Return)
    await person.click("Inspector")
    await person.click("Tokens, scores and the Thought")
    await person.sees("Whisper turned into this message")
    assert (await until(lambda: scripted.requests and scripted.sent()[-1][1])).endswith("Thanks.")


async def test_the_key_records_while_it_is_held_and_silence_gives_no_words(devices, person, say, qtbot):
    message = await person.find("Message")
    qtbot.keyPress(message, Qt.Key.Key_F8)
    await person.sees("Let go")
    await asyncio.sleep(1)
    qtbot.keyRelease(message, Qt.Key.Key_F8)
    await person.sees("No speech was heard", 60)
    qtbot.keyPress(message, Qt.Key.Key_F8)
    await person.sees("Let go")
    await say("Good morning.")
    await asyncio.sleep(1.5)
    await say("How is the weather?")
    qtbot.keyRelease(message, Qt.Key.Key_F8)
    await until(lambda: all(each in message.toPlainText().lower() for each in ("good morning", "weather")))


async def test_a_reply_is_read_from_its_first_sentence_without_its_code_until_stop(
    overheard, scripted, person, mind
):
    await person.go("General")
    await person.choose("Read replies aloud", "Always")
    await person.click("Chat", 0)
    scripted.script.append(
        ["Here is a short answer for you. It", HOLD, " has code.\n\n```\nbanana banana\n```\n\n", STORY]
    )
    await person.type("Message", "Hello")
    await until(lambda: sounding(overheard))
    assert mind.stream.turns
    scripted.gate.set()
    await asyncio.sleep(8)
    await person.click("Stop")
    await until(lambda: not sounding(overheard), 5)
    heard = await words_in(mind, overheard)
    assert ("short answer" in heard, "keeper" in heard, "banana" in heard) == (True, True, False)


async def test_hands_free_answers_aloud_and_gives_way_to_speech(overheard, scripted, person, mind, say):
    scripted.script += [STORY, "Then I wish you a pleasant evening."]
    await person.click("Talk hands-free")
    await person.sees("sent when you pause")
    await say("Tell me a story about the sea.")
    await until(lambda: sounding(overheard), 60)
    await say("That is quite enough for today, thank you.")
    await until(lambda: len(scripted.requests) == 2, 60)
    assert "enough for today" in scripted.sent()[-1][1].lower()
    await person.sees("is speaking")
    await until(lambda: "is speaking" not in person.text())
    await asyncio.sleep(0.5)
    heard = await words_in(mind, overheard)
    assert ("pleasant evening" in heard, heard.count("lighthouse") < 4) == (True, True)


async def test_hands_free_does_not_answer_its_own_echo(overheard, scripted, person, say):
    scripted.script.append(STORY[: len(STORY) // 6])
    await person.click("Talk hands-free")
    await person.sees("sent when you pause")
    echo = pactl("load-module", "module-loopback", "source=speaker.monitor", "sink=room", "latency_msec=40")
    try:
        await say("Tell me a story about the sea.")
        await person.sees("is speaking", 60)
        await until(lambda: "is speaking" not in person.text(), 90)
        await asyncio.sleep(4)
    finally:
        pactl("unload-module", echo)
    assert len(scripted.requests) == 1


async def test_a_pasted_screenshot_becomes_words_in_the_inspector(encoders, scripted, person, tmp_path):
    draw_lines([("The meeting has moved to room twelve at noon today", "")], 700, 20).save(tmp_path / "a.png")
    QApplication.clipboard().setImage(QImage(tmp_path / "a.png"))
    (await person.find("Message")).paste()
    QApplication.clipboard().clear()
    await person.sees("Pasted 20")
    await person.send("Where is the meeting?")
    await person.click("Inspector")
    await person.click("Tokens, scores and the Thought")
    await person.sees("10 words by OCR")
    await person.sees("The text in it:\nThe meeting has moved")
