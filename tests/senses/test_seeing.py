import io
import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps
from sklearn import datasets

from benchmarks.specimens import draw_lines, receipt, save_sideways
from mindloft.foundation.library import ServerForm
from mindloft.foundation.senses.senses import DESCRIBER
from mindloft.memory.readers import pictures
from mindloft.memory.readers.jobs import UnreadableError
from mindloft.memory.readers.worker import read
from tests.contract.promised import lacks
from tests.support.helpers import ask, files_holding, refusal, run
from tests.support.vision_model import write_vision_model

PHOTOS = Path(datasets.__file__).with_name("images")
SIGN = [("Platform nine is closed", ""), ("Use the north stairs until Friday", "")]


@pytest.fixture
def disc(tmp_path):
    picture = Image.new("RGB", (400, 400), "white")
    ImageDraw.Draw(picture).ellipse((60, 60, 340, 340), "red")
    picture.save(tmp_path / "disc.png")
    return tmp_path / "disc.png"


async def test_a_receipt_is_read_and_its_total_is_told_aloud(mind, senses, scripted, tmp_path):
    specimen = receipt(tmp_path, 0, random.Random(1))
    scripted.script += [f"The total is {specimen.answer}.", "It is 777.77."]
    turn = await run(
        mind, "ask", text="Read this receipt and tell me the total aloud", attach=str(specimen.path)
    )
    assert f"TOTAL {specimen.answer}" in scripted.sent()[-1][1]
    assert [each["quote"] for each in turn["sources"]] == [f"TOTAL {specimen.answer}"]
    assert [(each["kind"], each["text"]) for each in turn["widgets"]] == [("audio", turn["answer"])]
    again = await run(mind, "ask", text="And the tax on that receipt?", chat=turn["chat"])
    assert "Check 777.77" in again["notices"][0]


async def test_a_picture_with_no_text_is_looked_at(mind, senses, scripted, disc):
    turn = await ask(mind, "What colour is the shape?", attach=[disc])
    assert "red" in scripted.sent()[-1][1].lower().partition("what it shows")[2]
    assert [each.detail for each in turn.trace.steps if each.shows] == [
        "disc.png: 0 words by OCR, and a look by SmolVLM"
    ]


def clear_ground(picture, path):
    Image.merge(
        "RGBA", (*Image.new("RGB", picture.size, "white").split(), ImageOps.invert(picture.convert("L")))
    ).save(path)


def very_tall(picture, path):
    tall = Image.new("RGB", (picture.width, 9000), "white")
    tall.paste(picture, (0, 8000))
    tall.save(path)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.jpg", save_sideways),
        ("a.png", clear_ground),
        ("a.png", very_tall),
        ("a.png", lambda picture, path: picture.rotate(90, expand=True).save(path)),
        (
            "a.png",
            lambda picture, path: (
                picture.convert("I").point(lambda each: each * 256).convert("I;16").save(path)
            ),
        ),
        ("a.jpg", lambda picture, path: picture.convert("CMYK").save(path)),
        ("a.heic", Image.Image.save),
        ("a.webp", Image.Image.save),
    ],
)
@pytest.mark.slow
def test_a_picture_as_it_is_really_saved_reads_like_a_clean_one(tmp_path, name, save):
    save(draw_lines(SIGN, 600, 24), tmp_path / name)
    parsed = pictures.read_picture((tmp_path / name).read_bytes())
    assert parsed.pages[0].splitlines() == [line for line, _ in SIGN]
    assert not Image.open(io.BytesIO(parsed.picture)).getexif()


@pytest.mark.slow
async def test_an_enormous_or_damaged_picture_is_named(mind, scripted, disc):
    disc.write_bytes(disc.read_bytes()[:900])
    assert "disc.png cannot be read: it is damaged" in await refusal(
        mind, "ask", text="What is it?", attach=str(disc)
    )
    Image.new("1", (20_000, 20_000)).save(disc)
    assert "limit of 120 megapixels" in await refusal(mind, "ask", text="What is it?", attach=str(disc))


@given(
    st.sampled_from(["PNG", "JPEG", "GIF", "WEBP", "BMP"]),
    st.integers(0, 120),
    st.binary(max_size=5),
    st.booleans(),
)
def test_a_spoiled_picture_is_read_or_refused(kind, position, patch, cut):
    Image.new("RGB", (6, 5), "teal").save(whole := io.BytesIO(), kind)
    data = whole.getvalue()[:position] + patch + (b"" if cut else whole.getvalue()[position + len(patch) :])
    with pytest.MonkeyPatch.context() as quick:
        quick.setattr(pictures, "recognise", lambda _: "")
        quick.setattr(pictures, "MOST_PIXELS", 10**6)
        try:
            assert read(data, "a.png", None).picture.startswith(b"\xff\xd8")
        except UnreadableError as error:
            assert str(error).startswith("it is")  # noqa: PT017


async def test_pictures_are_remembered_found_again_and_erased(mind, senses, scripted, folders, tmp_path):
    for source, name in (("flower.jpg", "IMG_1.jpg"), ("china.jpg", "IMG_2.jpg")):
        Image.open(PHOTOS / source).save(tmp_path / name)
    await run(mind, "docs add", path=str(tmp_path / "IMG_2.jpg"))
    await ask(mind, "Read the text in this picture", attach=[tmp_path / "IMG_1.jpg"])
    (tmp_path / "IMG_1.jpg").unlink()
    assert "I added" in (await ask(mind, "Remember this picture")).reply.text

    found = await run(mind, "ask", text="Find my photo of a flower")
    assert [each["title"] for each in found["widgets"]] == ["IMG_1.jpg"]
    ImageOps.mirror(Image.open(PHOTOS / "china.jpg").crop((40, 20, 560, 400))).save(
        other := tmp_path / "other.png"
    )
    similar = await run(mind, "docs similar", file=str(other))
    assert ([hit["file"] for hit in similar["hits"]], lacks("docs similar", similar)) == (["IMG_2.jpg"], [])
    assert "IMG" in (await run(mind, "ask", text="Have I a photo like this?", attach=str(other)))["answer"]
    assert scripted.requests == []

    description = (await run(mind, "docs search", text="flower"))["hits"][0]["text"]
    await mind.delete_chat(found["chat"])
    await run(mind, "docs remove", name="IMG_1.jpg")
    assert not files_holding(folders.home, description[:40])


async def test_a_server_that_sees_is_shown_the_picture(mind, encoders, server, disc):
    await mind.library.add_server(ServerForm(server.url, sees=True))
    assert (await ask(mind, "What is this?", attach=[disc])).reply.text == "I see."
    picture, words = server.requests[0]["messages"][-1]["content"]
    assert picture["image_url"]["url"].startswith("data:image/jpeg;base64,/9j/")
    assert words["text"].endswith("What is this?")


async def test_a_gguf_model_sees_through_its_projector(mind, senses, disc, tmp_path, monkeypatch):
    file = write_vision_model(mind.senses.folder(DESCRIBER), tmp_path, monkeypatch)
    model = await mind.pool.resolve(str(file))
    turn = await ask(mind, "What color is the circle?", attach=[disc], model=model)
    assert "red" in turn.reply.text.lower()
    assert ("What it shows" not in turn.trace.calls[-1].prompt, turn.reply.notices) == (True, ())
    assert (await ask(mind, "Say hello.", model=model)).reply.status == "done"

    await mind.residents.unload()
    model.projector.write_bytes(b"GGUF rubbish")
    turn = await ask(mind, "What color is the circle?", "other", attach=[disc], model=model)
    assert "not a projector for this model" in turn.reply.notices[0]
    assert "What it shows" in turn.trace.calls[-1].prompt
