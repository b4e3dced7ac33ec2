"""The language of a turn: finding it in a message, and putting code's own sentences into it."""

import functools
import math
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Literal

Language = Literal["en", "de", "es", "fr", "it", "pt"]
NAMES: dict[Language, str] = {
    "en": "English",
    "de": "German",
    "es": "Spanish",
    "fr": "French",
    "it": "Italian",
    "pt": "Portuguese",
}

_FEWEST_WORDS = 3
_READ_CHARACTERS = 600
_LEAD_OVER_ENGLISH, _LEAD_OVER_FALLBACK = 3.5, 1.0
"""In log odds, divided by the root of the text's length in bytes."""
_LOOKALIKES = ("an", "ext", "gcf", "gcr", "lij", "pcm", "vec", "wa", "zxx")
"""Regional languages and creoles that py3langid sees in short messages of our six, and its "no language"."""
_QUOTED = re.compile(r"```.*?(?:```|$)|`[^`]*`|\"[^\"]*\"|„[^“”]*[“”]|“[^”]*”|«[^»]*»", re.DOTALL)
_WORD = re.compile(r"[¿¡('‘]*[^\W\d_]+(?:['’-][^\W\d_]+)*[.,;:!?)'’…]*")
_END_OF_OPENING = re.compile(r":\s|\n")

_current: ContextVar[Language] = ContextVar("language", default="en")
_loading = threading.Lock()


def current() -> Language:
    return _current.get()


@contextmanager
def speaking(language: Language) -> Iterator[None]:
    token = _current.set(language)
    try:
        yield
    finally:
        _current.reset(token)


def tr(english: str, /, **values: object) -> str:
    """The template in the current language, or in English if that lacks it, with its places filled."""
    template = _catalogue(current()).get(english, english)
    return template.format(**values) if values else template


@functools.cache
def _catalogue(language: Language) -> dict[str, str]:
    if language == "en":
        return {}
    import tomllib

    from mindloft.core.folders import RESOURCES  # It imports the errors, which import this module.

    return tomllib.loads((RESOURCES / "phrases" / f"{language}.toml").read_text("utf-8"))


def detect(text: str, fallback: Language = "en") -> Language:
    """``fallback`` if the text is too short or unclear, and English if it is clearly in a seventh language.

    A request outweighs the material that it quotes, or that follows its colon or first line.
    The first call that has words to read loads the model, so make it in a thread.
    """
    own = _QUOTED.sub(" ", text[:_READ_CHARACTERS]).strip()
    whole, opening = _words(own), _words(_END_OF_OPENING.split(own)[0])
    if len(whole) < _FEWEST_WORDS:
        return fallback
    try:
        if len(opening) >= _FEWEST_WORDS:
            return _choose(_scores(opening), fallback)
        language = _choose(_scores(whole), fallback)
        of_opening = _scores(opening or whole)
    except OSError:  # The model is unpacked through a temporary file, and the disk may be full.
        return fallback
    if language == "en" or of_opening[language] - of_opening["en"] >= _LEAD_OVER_FALLBACK:
        return language
    return fallback


def _words(text: str) -> list[str]:
    """Without figures, chess moves, paths, addresses and identifiers, which are in no language."""
    return [word for word in text.lower().split() if _WORD.fullmatch(word)]


def _scores(words: list[str]) -> dict[str, float]:
    text = " ".join(words)
    scale = math.sqrt(len(text.encode()) or 1)
    with _loading:
        identifier = _identifier()
    return {code: score / scale for code, score in identifier.rank(text) if code not in _LOOKALIKES}


def _choose(scores: dict[str, float], fallback: Language) -> Language:
    best, top = max(NAMES, key=scores.__getitem__), max(scores.values())
    if top - scores[fallback] < _LEAD_OVER_FALLBACK:
        return fallback
    if best == "en" or top - scores[best] >= _LEAD_OVER_FALLBACK:
        return "en"
    if scores[best] == top and top - scores["en"] >= _LEAD_OVER_ENGLISH:
        return best
    return fallback


@functools.cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
