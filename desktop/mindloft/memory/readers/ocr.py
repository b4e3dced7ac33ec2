"""Reading the text in a picture."""

import functools
from statistics import mean
from typing import Any

from mindloft.core.errors import NeedsOcrError
from mindloft.foundation import hardware
from mindloft.foundation.extras import OCR
from mindloft.memory.readers.layout import Box, reading_order

PIXELS = 2000
"""The longest side that is worth giving it."""
_LEGIBLE, _READS_WELL = 0.5, 0.85


def require_ocr() -> None:
    if not OCR.here:
        raise NeedsOcrError(f"{OCR.name} has not been fetched yet.")


@functools.cache
def _ocr() -> Any:
    require_ocr()
    from rapidocr import RapidOCR

    settings = {
        "Global.log_level": "critical",
        "Global.use_cls": False,  # It turns good lines upside down, so whole pages are turned instead.
        "Global.text_score": 0.0,
        "EngineConfig.onnxruntime.intra_op_num_threads": hardware.threads(),
    }
    return RapidOCR(params=settings)


def recognise(picture: Any) -> str:
    """A page that reads badly, or whose lines run up and down, is tried the other ways up."""
    best: tuple[float, list[Box]] = (0.0, [])
    for angle in (0, 180, 90, 270):
        found = _ocr()(picture.convert("RGB").rotate(angle, expand=True))
        if not found.txts:
            break
        lines = zip(found.txts, found.boxes, found.scores, strict=True)
        boxes = [
            (Box(text, *corners.min(axis=0), *corners.max(axis=0)), score) for text, corners, score in lines
        ]
        quality = mean(score * (box.right - box.left > (box.bottom - box.top) * 0.7) for box, score in boxes)
        best = max(
            best, (quality, [box for box, score in boxes if score > _LEGIBLE]), key=lambda each: each[0]
        )
        if quality > _READS_WELL:
            break
    return reading_order(best[1])
