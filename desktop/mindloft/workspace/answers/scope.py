"""Which documents a request wants read whole."""

import re
from collections.abc import Collection, Sequence
from pathlib import PurePath

from mindloft.memory.documents.search import DocumentSearch
from mindloft.memory.documents.store import Document
from mindloft.memory.relevance import FAINT, LIKELY, PLAUSIBLE
from mindloft.memory.words import content_words
from mindloft.workspace.routing.signs import LINK
from mindloft.workspace.routing.wishes import Wish
from mindloft.workspace.situation import Situation

_OF_THE_WHOLE: frozenset[Wish] = frozenset({"summary", "listing", "comparing"})
_ACROSS_FILES = re.compile(
    r"\b(?:list|find|extract|name|give)\b.{0,12}\b(?:all|every)\b(?P<thing>.{3,200}?) (?:in|from|across) "
    r"(?:all (?:of )?)?(?:my|the|these) (?:\w+ )?(?:files|documents|docs|pdfs)\b",
    re.IGNORECASE,
)
_WITH_ITS_OWN_TEXT = re.compile(r"[:\n]\s*(\S+\s+){12}")
_LONGEST_REQUEST = 400
_MOST_DOCUMENTS, _PASSAGES = 3, 8
_NAMED = 0.5
_PERHAPS_THEIRS = 0.2


def listed_across_files(message: str) -> str:
    """The thing in the documented form "List every … in my documents"."""
    match = _ACROSS_FILES.search(message)
    return match["thing"].strip() if match else ""


def is_about_the_whole(wishes: Collection[Wish]) -> bool:
    return not _OF_THE_WHOLE.isdisjoint(wishes)


async def documents_to_cover(situation: Situation, question: str, search: DocumentSearch) -> list[Document]:
    """Those that are named; or else attached; or else, those that a search finds."""
    if not situation.documents or not is_about_the_whole(situation.wishes):
        return []
    if len(situation.text) > _LONGEST_REQUEST or _WITH_ITS_OWN_TEXT.search(question) or LINK.search(question):
        return []
    wanted = 2 if "comparing" in situation.wishes else 1
    meant = _named(question, situation.documents, situation.attached)
    if len(meant) < wanted:
        meant = list(dict.fromkeys([*meant, *situation.attached]))
    if len(meant) < wanted and not listed_across_files(question):
        meant = list(dict.fromkeys([*meant, *await _found(situation, question, search)]))[:wanted]
    return meant if len(meant) >= wanted else []


def _named(question: str, documents: Sequence[Document], attached: Sequence[Document]) -> list[Document]:
    """By their whole names, of which one may stand within another, or by most of a name's words."""
    asked, exact = question.casefold(), []
    for document in sorted(documents, key=lambda one: (len(one.name), one in attached), reverse=True):
        if document.name.casefold() in asked:
            exact.append(document)
            asked = asked.replace(document.name.casefold(), " ")
    if exact:
        return exact[:_MOST_DOCUMENTS]
    shares = {}
    for document in documents:
        own = content_words(PurePath(document.name).stem)
        shares[document] = len(own & content_words(question)) / max(len(own), 1)
    best = max(shares.values())
    return [document for document, share in shares.items() if share == best >= _NAMED][:_MOST_DOCUMENTS]


async def _found(situation: Situation, question: str, search: DocumentSearch) -> list[Document]:
    """If nothing fits "sum it up", it means what the last reply cited, or the only document."""
    found = await search.search(question, situation.scopes, _PASSAGES, situation.turn.emit)
    theirs = situation.reading.share("documents", "files", "follow_up") > _PERHAPS_THEIRS
    if not theirs and "at_files" not in situation.wishes:  # It may as well be about Hamlet.
        return [match.passage.document for match in found if match.relevance > LIKELY]
    at_hand = [document for document in situation.documents if document.id in situation.last_cited]
    if len(situation.documents) == 1:
        at_hand = situation.documents
    if at_hand and not any(match.relevance > PLAUSIBLE for match in found):
        return at_hand
    return [match.passage.document for match in found if match.relevance > FAINT]
