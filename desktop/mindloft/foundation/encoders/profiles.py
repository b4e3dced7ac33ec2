"""Which small models search, and how their scores become one relevance."""

from dataclasses import dataclass

DEFAULT_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "routing-MiniLM-L12-int8"
"""It also routes. It is not named for its source, which a user may have chosen for memory."""
RERANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
INFERENCE = "cross-encoder/nli-MiniLM2-L6-H768"
"""Says whether one English sentence follows from another, or contradicts it."""
MULTILINGUAL_SOURCE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@dataclass(frozen=True)
class SearchProfile:
    reranker: str
    comparer: str
    """The embedder whose cosine stands beside the reranker's logit, whichever one the index uses."""
    logit_weight: float
    cosine_weight: float
    bias: float
    """The three make the log-odds that a text bears on a query. benchmarks/finding.py fits them."""

    def log_odds(self, logit: float, cosine: float) -> float:
        return self.logit_weight * logit + self.cosine_weight * cosine + self.bias


SIX_LANGUAGES = SearchProfile(RERANKER, MULTILINGUAL, 0.3, 4.3, 0.5)
ENGLISH = SearchProfile("cross-encoder/ms-marco-MiniLM-L6-v2", DEFAULT_EMBEDDER, 0.22, 4.3, 0.2)
"""It serves a computer that has only these two, and so may be offline, until the others have been fetched."""
