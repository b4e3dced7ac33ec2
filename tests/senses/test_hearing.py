import base64
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from benchmarks.senses import word_errors
from benchmarks.voices import LANGUAGES, dictate, sound_of
from mindloft.core.errors import InputError
from mindloft.core.events import Notice, ignore
from mindloft.foundation.senses import hearing
from mindloft.foundation.senses.jobs import Sound
from mindloft.foundation.senses.senses import WHISPER
from mindloft.foundation.senses.voices import VOICES
from tests.contract.promised import lacks
from tests.support.helpers import call, refusal, run
from tests.support.servers import calling
from tests.support.sounds import CODECS, encode, recording

MEMO = "The plumber is coming on Thursday morning."


async def test_the_usual_formats_are_heard(mind, senses, tmp_path):
    sound = await mind.senses.speak(MEMO, "", ignore)
    for suffix in CODECS:
        heard = await run(mind, "transcribe", file=str(encode(sound, tmp_path / f"Zoë{suffix}")))
        assert "thursday morning" in heard["text"].lower(), suffix
        assert lacks("transcribe", heard) == []


async def test_an_attached_recording_is_put_to_the_model_as_words(mind, senses, scripted, tmp_path):
    for suffix in (".wav", ".mp3"):
        scripted.script.append("On Thursday morning.")
        path = await recording(mind, tmp_path / f"memo{suffix}", MEMO)
        turn = await run(mind, "ask", text="When is the plumber coming?", attach=str(path))
        assert "Thursday" in scripted.sent()[-1][1]
        assert [(each["file"], each["time"]) for each in turn["sources"]] == [(path.name, "0:00")]
    assert "Thursday" in (await run(mind, "ask", text="Transcribe this", attach=str(path)))["answer"]
    assert len(scripted.requests) == 2


async def test_a_recording_among_the_documents_is_cited_by_time(mind, senses, scripted, tmp_path):
    path = await recording(mind, tmp_path / "call.mp3", "Welcome to the weekly meeting.", 62, MEMO)
    await run(mind, "docs add", path=str(path))
    scripted.script.append("The plumber is coming on Thursday morning.")
    turn = await run(mind, "ask", text="When is the plumber coming?")
    assert [each["time"] for each in turn["sources"]] == ["1:00"]
    assert "call.mp3, at 1:00" in scripted.sent()[-1][1]


async def test_silence_and_noise_never_become_words(mind, senses, scripted, tmp_path):
    moments, chance = np.arange(16_000 * 6) / 16_000, np.random.default_rng(1)
    noises = {
        "silence": moments * 0,
        "hiss": chance.normal(0, 30, len(moments)),
        "static": chance.normal(0, 5000, len(moments)),
        "hum": 6000 * np.sin(2 * np.pi * 100 * moments),
        "beeps": 9000 * np.sin(2 * np.pi * 880 * moments) * (moments % 1 < 0.3),
    }
    for name, samples in noises.items():
        path = encode(Sound(samples.astype(np.int16).tobytes(), 16_000), tmp_path / f"{name}.wav")
        assert "no speech was heard" in await refusal(mind, "ask", text="What is said?", attach=str(path))
    assert scripted.requests == []


async def test_a_damaged_file_is_named_before_any_model_is_fetched(mind, tmp_path, service):
    playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{service.url}/a.mp3\n#EXT-X-ENDLIST\n"
    for content in (b"", random.Random(1).randbytes(500), playlist.encode()):
        (path := tmp_path / "bad.wav").write_bytes(content)
        assert "bad.wav cannot be read: it is damaged" in await refusal(mind, "transcribe", file=str(path))
    assert service.received == []


class Patient:
    def pulse(self):
        return False


@pytest.mark.parametrize("suffix", [".wav", ".mp3", ".m4a"])
def test_a_spoiled_file_is_decoded_or_refused(tmp_path, suffix):
    whole = encode(Sound(bytes(range(256)) * 20, 16_000), path := tmp_path / f"a{suffix}").read_bytes()

    @settings(max_examples=40)
    @given(st.integers(0, len(whole)) | st.integers(0, 60), st.binary(max_size=6), st.booleans())
    def spoil(position, patch, cut):
        path.write_bytes(whole[:position] + patch + (b"" if cut else whole[position + len(patch) :]))
        try:
            assert np.isfinite(hearing.decode(str(path), Patient())).all()
        except InputError as error:
            assert "damaged" in str(error) or "limit" in str(error)  # noqa: PT017

    spoil()


async def test_each_agent_has_its_own_voice(mind, senses, tmp_path):
    await mind.agents.save(replace(await mind.agents.find("Coder"), voice=VOICES[2].id))
    used, provide = [], mind.senses.provide
    mind.senses.provide = lambda model, emit: used.append(model.name) or provide(model, emit)
    for agent in ("Ada", "Coder"):
        said = await run(mind, "speak", text="Lovely warm rain.", output=str(tmp_path / "a.wav"), agent=agent)
        assert said["seconds"] > 0.5
        assert lacks("speak", said) == []
    assert used == [VOICES[0].id, VOICES[2].id]


async def test_what_is_asked_for_aloud_is_spoken_and_a_question_about_it_is_not(
    mind, senses, scripted, tmp_path
):
    scripted.script += ["It is good for children.", "The capital is **Lisbon**, on the river."]
    assert (await run(mind, "ask", text="Why is it good to read aloud?"))["calls"] == []
    (widget,) = (await run(mind, "ask", text="Tell me the capital of Portugal aloud"))["widgets"]
    (tmp_path / "said.wav").write_bytes(base64.b64decode(widget["data"]))
    assert "on the river" in (await run(mind, "transcribe", file=str(tmp_path / "said.wav")))["text"].lower()
    assert (await run(mind, "ask", text='Say "good night" out loud'))["widgets"][0]["text"] == "good night."


async def test_the_senses_chain_with_other_tools(mind, senses, scripted, granted):
    await recording(mind, granted / "memo.mp3", MEMO)
    assert "Thursday" in (await call(mind, "transcribe_audio", path="memo.mp3"))["result"]
    heard, saved = (
        ("transcribe_audio", {"path": "memo.mp3"}),
        ("write_file", {"path": "memo.txt", "content": MEMO}),
    )
    scripted.script += [calling(*heard), calling(*saved)]
    turn = await run(
        mind, "ask", text="Transcribe memo.mp3 and then save the transcript to memo.txt", allow="*"
    )
    assert [each["tool"] for each in turn["calls"]] == ["transcribe_audio", "write_file"]
    assert "Thursday" in scripted.sent(1)[-1][1]
    assert "Thursday" in (granted / "memo.txt").read_text()


@pytest.mark.parametrize("text", ["钥匙在花盆下面。", "Ключ под горшком, OK?"])
async def test_a_script_with_no_voice_is_not_spelled_out(mind, text):
    with pytest.raises(InputError, match="no voice"):
        await mind.senses.speak(text, "", ignore)


@pytest.mark.parametrize(
    ("odds", "language"),
    [
        ([("de", 0.39), ("en", 0.33)], "de"),
        ([("ar", 0.56), ("he", 0.18), ("de", 0.05)], "de"),
        ([("ca", 0.85), ("es", 0.1)], "ca"),
    ],
)
def test_an_unsure_phrase_is_taken_for_one_of_our_languages(odds, language):
    assert hearing.likeliest_language(odds) == language


@pytest.mark.parametrize("language", LANGUAGES)
async def test_a_real_voice_is_written_down_in_its_own_language(mind, senses, shared_data, language):
    path = shared_data / "fleurs" / f"fleurs-{language}-000.ogg"
    said = path.with_suffix(".txt").read_text("utf-8")
    assert word_errors(said, await dictate(mind, sound_of(path))) < len(said.split()) / 3


async def test_without_the_larger_model_the_small_one_hears_and_says_so(mind, sense_files, shared_data):
    (folder := mind.senses.folder(WHISPER)).parent.mkdir(parents=True)
    folder.symlink_to(sense_files / WHISPER.name)
    events = []
    heard = await mind.senses.transcribe(shared_data / "fleurs" / "fleurs-es-002.ogg", events.append)
    assert "funeral" in heard[0].text
    assert any(isinstance(event, Notice) and "could not be fetched" in event.text for event in events)
