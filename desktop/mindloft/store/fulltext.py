"""Turning what a person typed into a full-text query. Their words are never query syntax."""

import re

_WORD = re.compile(r"[^\W_]+")
_UNSPACED = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]"
"""Slow to compile, so that is left until a search."""
_MOST_WORDS = 32


def all_words(text: str) -> str:
    """An FTS5 query for rows that hold every word, each as a prefix. Empty if FTS5 cannot answer.

    It cannot where there are no words, or in scripts written without spaces, such as Chinese and Thai.
    """
    if re.search(_UNSPACED, text):
        return ""
    chunks = [chunk.replace('"', '""') for chunk in text.split() if _WORD.search(chunk)]
    return " ".join(f'"{chunk}"*' for chunk in chunks[:_MOST_WORDS])
