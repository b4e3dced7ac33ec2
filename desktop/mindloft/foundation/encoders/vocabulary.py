"""A Unigram tokenizer whose vocabulary stays on disk.

Loading 250,000 pieces takes more memory than the model that they belong to. So for each batch we look up the
pieces that occur in it, and give the tokenizer only those. It splits the texts just as it would have.
"""

import bisect
import functools
import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer
from tokenizers.models import Unigram

PIECES_FILE = "pieces.npy"
SPECIAL = ("<s>", "<pad>", "</s>", "<unk>")
_MOST_WORDS_KEPT = 8192


def move_pieces_out(folder: Path) -> None:
    """Move the vocabulary of ``tokenizer.json`` to a sorted table, all but the special pieces."""
    path = folder / "tokenizer.json"
    settings = json.loads(path.read_text("utf-8"))
    if settings["model"].get("type") != "Unigram":
        return
    vocabulary = settings["model"]["vocab"]
    rows = sorted((piece.encode(), score, number) for number, (piece, score) in enumerate(vocabulary))
    width = max(len(piece) for piece, _, _ in rows)
    np.save(folder / PIECES_FILE, np.array(rows, [("piece", f"S{width}"), ("score", "f8"), ("id", "i4")]))
    settings["model"]["vocab"] = vocabulary[: len(SPECIAL)]
    settings["added_tokens"] = []
    path.write_text(json.dumps(settings), "utf-8")


@functools.cache
def _table(folder: Path) -> NDArray[np.void]:
    return np.asarray(np.load(folder / PIECES_FILE, mmap_mode="r"))


@functools.lru_cache(_MOST_WORDS_KEPT)
def _places_of_pieces(folder: Path, word: str) -> tuple[int, ...]:
    pieces = _table(folder)["piece"]
    found = []
    for start in range(len(word)):
        for end in range(start + 1, len(word) + 1):
            wanted = word[start:end].encode()
            place = bisect.bisect_left(pieces, wanted)
            if place == len(pieces) or not pieces[place].startswith(wanted):
                break
            if pieces[place] == wanted:
                found.append(place)
    return tuple(found)


def load_pieces(tokenizer: Tokenizer, folder: Path, texts: list[str]) -> NDArray[np.int64]:
    """Give ``tokenizer`` the pieces that ``texts`` could need. Returns the model's id for each of its ids."""
    words: set[str] = set()
    for text in texts:
        words.update(
            word
            for word, _ in tokenizer.pre_tokenizer.pre_tokenize_str(tokenizer.normalizer.normalize_str(text))
        )
    found = {place for word in words for place in _places_of_pieces(folder, word)}
    rows = [row for row in _table(folder)[sorted(found)].tolist() if row[2] >= len(SPECIAL)]
    vocabulary = [(piece, 0.0) for piece in SPECIAL] + [(piece.decode(), score) for piece, score, _ in rows]
    tokenizer.model = Unigram(vocabulary, SPECIAL.index("<unk>"), False)
    return np.array([*range(len(SPECIAL)), *(number for _, _, number in rows)], np.int64)
