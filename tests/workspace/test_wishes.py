"""The shipped yes-or-no readers of a message, and the turns that follow from them."""

import pytest

from benchmarks.specimens import draw_lines
from mindloft.core.workers.parent import Worker
from mindloft.foundation.encoders import jobs
from mindloft.workspace.routing.programs import without_code
from tests.support.helpers import ask

PROGRAM = "\n```python\nprint(6 * 7)\n```"
CODE = {"only_run", "run", "tests", "rewrite"}
MEDIA = {"points_back", "looks", "verbatim", "similar", "find_picture"}
ACTING = {"only_run", "run", "tests", "aloud"}

# A message, the wishes that it has, and the wishes among which it has no others.
PROMISED = [
    ("Run this code", {"only_run", "run"}, CODE),
    ("Run this: print(6 * 7)", {"only_run", "run"}, CODE),
    ("Write tests for it", {"tests"}, {"only_run", "rewrite"}),
    ("Fix the error", {"run", "rewrite"}, CODE),
    ("Write a Python function that counts words", set(), CODE),
    ("Transcribe this", {"verbatim"}, {"similar", "find_picture"}),
    ("Transcribe memo.mp3 and then save the transcript to memo.txt", set(), MEDIA),
    ("find my photo of the harbour", {"find_picture"}, MEDIA),
    ("have I a photo like this?", {"similar"}, {"find_picture", "verbatim"}),
    ("read this receipt and tell me the total aloud", {"aloud"}, {"verbatim", "similar"}),
    ("what does this mean?", {"screen"}, ACTING),
    ("why did that fail?", {"screen"}, ACTING),
    ("Why is it good to read aloud?", set(), ACTING),
    ("Don't run this:" + PROGRAM, set(), ACTING),
    (PROGRAM, set(), ACTING),
]
UNSEEN = [
    ("kannst du den code bitte ausführen" + PROGRAM, {"only_run", "run"}, CODE),
    ("escribe unas pruebas unitarias para esta función", {"tests"}, {"only_run", "rewrite"}),
    ("tidy this function up a bit", {"rewrite"}, CODE),
    ("dis-moi l'heure à voix haute", {"aloud"}, ACTING),
    ("trascrivi questa registrazione", {"verbatim"}, {"similar", "find_picture"}),
    ("zeig mir mein foto vom leuchtturm", {"find_picture"}, MEDIA),
    ("de qué color es la camisa", {"looks"}, MEDIA),
    ("o que significa esse trecho?", {"screen"}, ACTING),
    ("run me through the causes of the first world war", set(), ACTING),
    ("tell me a poem that is fun to read aloud at a party, in text only", set(), ACTING),
]


@pytest.fixture(params=["words", pytest.param("embedder", marks=pytest.mark.slow)])
def weights(request):
    if request.param == "embedder":
        request.getfixturevalue("encoders")


@pytest.mark.parametrize("cases", [PROMISED, UNSEEN], ids=["promised", "unseen"])
async def test_a_message_has_its_wishes_and_no_others(weights, mind, cases):
    found = {
        text: await mind.classifier.wishes(without_code(text)) & (wanted | among)
        for text, wanted, among in cases
    }
    assert found == {text: wanted for text, wanted, _ in cases}


async def test_code_is_run_when_that_is_asked_in_another_language_and_not_for_a_figure_of_speech(
    mind, scripted
):
    reply = (await ask(mind, f"{PROGRAM}\nejecuta esto por favor", allow=["run_python"])).reply
    assert (reply.widgets[0].output, scripted.requests) == ("42", [])
    assert (await ask(mind, "Run me through how that works", allow=["run_python"])).reply.calls == ()


async def test_the_scene_is_shown_for_a_message_that_points_at_it(mind, scripted):
    mind.workspace.scene.show("I have opened page 2 of lease.pdf", "document:1")
    await ask(mind, "Is it true that owls are wise?")
    assert "lease.pdf" not in str(scripted.sent())
    await ask(mind, "was bedeutet diese Stelle?")
    assert "lease.pdf" in scripted.sent()[-1][1]


@pytest.mark.slow
async def test_plain_chat_is_embedded_once_and_a_bare_sum_never(mind, scripted, encoders, monkeypatch):
    embedded, call = [], Worker.call

    async def noted(self, job, *arguments, **options):
        if isinstance(job, jobs.Read):
            embedded.append(job.text)
        return await call(self, job, *arguments, **options)

    monkeypatch.setattr(Worker, "call", noted)
    await ask(mind, "12 * 12")
    await ask(mind, "Why do cats purr?", "other")
    assert embedded == ["Why do cats purr?"]


@pytest.mark.slow
async def test_an_earlier_picture_is_copied_out_or_asked_about_in_other_languages(
    mind, scripted, encoders, tmp_path
):
    lines = [("Platform nine is closed", ""), ("Use the north stairs until Friday", "")]
    draw_lines(lines, 600, 24).save(sign := tmp_path / "sign.png")
    copied = (await ask(mind, "puedes sacar el texto de esta imagen", attach=[sign])).reply
    assert ("north stairs" in copied.text, scripted.requests) == (True, [])
    turn = await ask(mind, "welche Treppe wird auf dem Foto genannt?")
    assert any(step.detail.startswith("sign.png: 10 words by OCR") for step in turn.trace.steps)
