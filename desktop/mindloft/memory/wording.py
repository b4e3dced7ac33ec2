"""Finding a fact's words in other texts. Only words are compared, so a find may mean something else."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from mindloft.core.text import FORGOTTEN, fold
from mindloft.memory.words import content_words, sentence_spans

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
"""Scripts written without spaces, in which a word has no edges."""
_WORD_CHARACTER = rf"[^\W_{_UNSPACED}]"
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_WORDS_IN_A_SENTENCE = 4
_LONG_FACT_WORDS = 12
_SHORTEST_NAME, _SHORTEST_CODE = 3, 4


@dataclass(frozen=True)
class _Fact:
    verbatim: re.Pattern[str]
    is_sentence: bool
    """A word or two is not the fact wherever it stands."""
    longest_piece: str
    words: frozenset[str]
    particulars: frozenset[str]
    """Its names and figures, which a rewording keeps."""

    @classmethod
    def of(cls, text: str) -> "_Fact":
        bare = text.strip().rstrip(".!。！") or text
        pieces = re.split(r"[\s'’]+", bare.strip())
        pattern = r"[\s'’]+".join(map(re.escape, pieces))
        if re.match(_WORD_CHARACTER, bare):
            pattern = f"(?<!{_WORD_CHARACTER}){pattern}"
        if re.match(_WORD_CHARACTER, bare[-1]):
            pattern += f"(?!{_WORD_CHARACTER})"
        length = max(len(bare.split()), len(re.findall(f"[{_UNSPACED}]", bare)) // 2)
        content = content_words(bare)
        names = [word for word in re.findall(r"[^\W_]+", bare)[1:] if word[0].isupper()]
        particulars = content_words(" ".join(names)) | {word for word in content if _has_digit(word)}
        return cls(
            re.compile(pattern, re.IGNORECASE),
            length >= _WORDS_IN_A_SENTENCE,
            _folded(max(re.split(r"[\s'’\"\\]+", bare), key=len)),
            frozenset(content),
            frozenset(word for word in particulars if len(word) >= _SHORTEST_NAME),
        )

    def restated_by(self, sentence: set[str]) -> bool:
        shared = sentence & self.words
        telling = bool(shared & self.particulars) if self.particulars else self._is_most(shared)
        return telling and len(shared) > len(sentence - shared)

    def mentioned_by(self, sentence: set[str]) -> bool:
        particulars = sentence & self.particulars
        has_code = any(_has_digit(word) and len(word) >= _SHORTEST_CODE for word in particulars)
        if has_code and len(self.words) <= _LONG_FACT_WORDS:
            return True
        has_most = self._is_most(sentence & self.words) and bool(particulars or not self.particulars)
        return has_most or self.restated_by(sentence)

    def touched_by(self, sentence: set[str]) -> bool:
        return bool(sentence & self.particulars) or self.mentioned_by(sentence)

    def may_be_in(self, folded: str) -> bool:
        present = {word for word in self.words if (word.removesuffix("y") or word) in folded}
        return self.longest_piece in folded or bool(present & self.particulars) or self._is_most(present)

    def _is_most(self, shared: set[str]) -> bool:
        return 2 * len(shared) > len(self.words)


class FactWording:
    """The store's ``Wording``, for any of several texts."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._facts = [_Fact.of(text) for text in set(texts) if text.strip()]
        self._clear: set[int] = set()
        """The hashes of texts that hold none of it. Each backup has nearly the same ones."""

    def quoted(self, text: str) -> str:
        return self._redact(text, None, any_length=False)

    def restated(self, text: str) -> str:
        return self._redact(text, _Fact.restated_by, any_length=False)

    def mentioned(self, text: str) -> str:
        return self._redact(text, _Fact.mentioned_by, any_length=True)

    def touched(self, text: str) -> str:
        return self._redact(text, _Fact.touched_by, any_length=True)

    def may_be_in(self, text: str) -> bool:
        if hash(text) in self._clear:
            return False
        folded = _folded(text)
        if any(fact.may_be_in(folded) for fact in self._facts):
            return True
        self._clear.add(hash(text))
        return False

    def _redact(self, text: str, holds: Callable[[_Fact, set[str]], bool] | None, *, any_length: bool) -> str:
        if not self.may_be_in(text):
            return text
        searched = text.replace(FORGOTTEN, " " * len(FORGOTTEN))
        verbatim = bytearray(len(text))
        for fact in self._facts:
            for match in fact.verbatim.finditer(searched) if any_length or fact.is_sentence else ():
                verbatim[match.start() : match.end()] = b"\1" * len(match[0])
        kept, position = [], 0
        for start, end in sentence_spans(searched):
            if 1 in verbatim[start:end] or (holds and self._any(holds, searched[start:end])):
                kept += [text[position:start], FORGOTTEN]
                position = end
        return "".join([*kept, text[position:]])

    def _any(self, holds: Callable[[_Fact, set[str]], bool], sentence: str) -> bool:
        if not self.may_be_in(sentence):
            return False
        content = content_words(sentence)
        return any(holds(fact, content) for fact in self._facts)


def same_words(first: str, second: str) -> bool:
    """Whether two texts differ only in case, spacing and closing punctuation."""
    return _bare(first) == _bare(second)


def _bare(text: str) -> list[str]:
    return text.casefold().replace("’", "'").strip().rstrip(".!。！").split()


def _folded(text: str) -> str:
    """As ``fold``, but quick where most of the text is ASCII."""
    return _NOT_ASCII.sub(lambda run: fold(run[0]), text.lower())


def _has_digit(word: str) -> bool:
    return any(character.isdigit() for character in word)
