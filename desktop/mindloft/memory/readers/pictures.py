"""A picture: upright, of a size that can be kept, and with its text read."""

import io
from typing import Any

from PIL import Image, ImageOps

from mindloft.memory.readers.jobs import MOST_PIXELS, MOST_SIDE, Parsed, UnreadableError, check_count
from mindloft.memory.readers.ocr import PIXELS, recognise, require_ocr

_KEPT_PIXELS = 1280
_TALLEST_SHAPE = 3
_MOST_STRIPS = 20
_FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP", "TIFF", "HEIF", "AVIF")

Image.MAX_IMAGE_PIXELS = None  # We have a limit of our own, with a clearer message.


def upright(data: bytes) -> Image.Image:
    """On white, or on black where what is drawn on a clear ground is light."""
    require_ocr()
    from pillow_heif import register_heif_opener

    register_heif_opener()
    opened = Image.open(io.BytesIO(data), formats=_FORMATS)
    if opened.width * opened.height > MOST_PIXELS:
        raise UnreadableError(
            f"it is {opened.width:,} by {opened.height:,}, "
            f"past the limit of {MOST_PIXELS // 10**6} megapixels"
        )
    check_count(max(opened.size), MOST_SIDE, "pixels along one side")
    opened.draft("RGB", (PIXELS, PIXELS))
    picture = ImageOps.exif_transpose(_thinned(opened))
    if picture.mode.startswith("I"):  # 16 bits would be clipped to white.
        picture = picture.point(lambda each: each / 256)
    if not picture.has_transparency_data:
        return picture.convert("RGB")
    picture = picture.convert("RGBA")
    drawn = picture.convert("L").histogram(picture.getchannel("A"))
    ground = Image.new("RGBA", picture.size, "black" if sum(drawn[200:]) > 0.9 * sum(drawn) else "white")
    return Image.alpha_composite(ground, picture).convert("RGB")


def _thinned(picture: Image.Image) -> Image.Image:
    """Each later step makes a copy, so a huge picture first loses pixels that would never be looked at."""
    if min(picture.size) < 3 * PIXELS:
        return picture
    picture.load()  # A TIFF is turned upright here.
    scale = 2 * PIXELS / min(picture.size)
    size = (round(picture.width * scale), round(picture.height * scale))
    thinned = picture.resize(size, Image.Resampling.NEAREST)
    picture.close()
    return thinned


def read_picture(data: bytes) -> Parsed:
    """The copy that is kept has none of the original's tags, such as where it was taken."""
    picture = upright(data)
    corner: Any = picture.getpixel((0, 0))
    text = "\n".join(
        filter(None, (recognise(ImageOps.expand(each, 12, corner)) for each in _strips(picture)))
    )
    text = text if sum(map(str.isalnum, text)) > 1 else ""  # Any ring reads as an O.
    picture.thumbnail((_KEPT_PIXELS, _KEPT_PIXELS))
    picture.info.clear()
    picture.save(kept := io.BytesIO(), "JPEG", quality=85)
    return Parsed([text], picture=kept.getvalue())


def _strips(picture: Image.Image) -> list[Image.Image]:
    """A long receipt or screenshot would shrink past reading, so it is cut across where it is plainest."""
    strips: list[Image.Image] = []
    top, height = 0, max(picture.width * _TALLEST_SHAPE, PIXELS)
    while picture.height - top > height and len(strips) < _MOST_STRIPS:
        rows = range(top + height * 3 // 4, top + height, 2)
        spread = {y: picture.crop((0, y, picture.width, y + 3)).convert("L").getextrema() for y in rows}
        cut = min(rows, key=lambda y: spread[y][1] - spread[y][0])  # type: ignore[operator]
        strips.append(picture.crop((0, top, picture.width, cut)))
        top = cut
    strips.append(picture.crop((0, top, picture.width, picture.height)))
    for strip in strips[:_MOST_STRIPS]:
        strip.thumbnail((PIXELS, PIXELS))
    return [strip for strip in strips[:_MOST_STRIPS] if min(strip.size) >= 8]
