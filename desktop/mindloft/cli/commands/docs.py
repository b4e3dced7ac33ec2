"""``mindloft docs``."""

from pathlib import Path
from typing import Annotated

from mindloft.cli.command import Command, Options, Report, listed, option
from mindloft.cli.commands.memory import Owned, Query
from mindloft.core.errors import InputError, explain
from mindloft.core.events import Emit, Notice
from mindloft.core.media import is_picture, time_of
from mindloft.core.text import plural, shorten
from mindloft.memory.documents.store import Document
from mindloft.memory.scopes import SHARED
from mindloft.mind import Mind


class Add(Owned):
    path: Annotated[list[str] | str, option("files, and folders to watch", positional=True, path="always")]
    password: Annotated[str, option("for locked PDFs; - asks for it. It is not kept")] = ""


class Like(Options):
    file: Annotated[str, option("a picture", positional=True, path="always")]


class Named(Options):
    name: Annotated[
        str,
        option("a document's name, path or id, or a watched folder", positional=True, path="if it exists"),
    ]


def _describe(document: Document) -> dict[str, object]:
    state = document.state if document.available else "unavailable"
    place = {
        "id": document.id,
        "file": document.name,
        "path": document.path,
        "folder": document.folder,
        "chat": document.chat_id,
    }
    outcome = {"state": state, "pages": document.pages, "error": document.error or None}
    return {**place, **outcome, "left_out": document.left_out}


async def add(mind: Mind, options: Add, emit: Emit) -> Report:
    scope = await options.scope(mind)
    wanted: dict[str, Document] = {}
    results: list[dict[str, object]] = []
    for path in map(Path, listed(options.path)):
        try:
            wanted |= {each.id: each for each in await mind.long_term.shelves.add(path, scope)}
        except (InputError, OSError) as error:
            results.append({"file": path.name, "path": str(path), "error": explain(error), "left_out": []})
    taken = await mind.long_term.intake.take_in(list(wanted.values()), emit, options.password)
    results = [*map(_describe, taken), *results]
    errors = [str(each["error"]) for each in results if each["error"]]
    if errors and len(errors) == len(results):
        return Report(results, error=" ".join(errors))
    for message in errors:
        emit(Notice(message))
    for document in taken:
        if document.left_out:
            emit(Notice(f"{document.name} was read in part. {document.omissions}"))
    return Report(results, f"{plural(len(results) - len(errors), 'document')} ready.")


async def list_documents(mind: Mind, options: Options, emit: Emit) -> Report:
    await mind.long_term.shelves.refresh()
    documents = await mind.long_term.documents.all()
    described = [_describe(document) for document in documents]
    lines = []
    for document, facts in zip(documents, described, strict=True):
        lines.append(f"{facts['state']:<12} {document.path}")
        if remark := document.error or document.omissions:
            lines.append(f"{'':<13}{remark}")
    lines += [
        f"{'watching' if each.available else 'unavailable':<12} {each.path}"
        for each in await mind.long_term.shelves.folders()
    ]
    return Report(described, "\n".join(lines) or "There are no documents yet.")


async def search(mind: Mind, options: Query, emit: Emit) -> Report:
    scopes = await options.scopes(mind)
    if mind.idle.enabled and not mind.indexer.running:  # The user has paused indexing.
        await mind.indexer.prepare(options.text, scopes, emit)
    else:
        await mind.indexer.finish(emit)
    found = (
        await mind.long_term.search.search(options.text, scopes, options.k, emit)
        if await mind.long_term.documents.all(scopes)
        else []
    )
    hits = [
        {
            "file": each.passage.document.name,
            "page": each.passage.page,
            "time": time_of(each.passage.document.name, each.passage.page),
            "text": each.passage.text,
            "path": each.passage.document.path,
            "score": each.score.total,
        }
        for each in found
    ]
    lines = [f"{each.score.label}\n    {shorten(each.passage.text, 300)}" for each in found]
    return Report({"hits": hits}, "\n".join(lines) or "There are no documents yet.")


async def similar(mind: Mind, options: Like, emit: Emit) -> Report:
    if not is_picture(options.file):
        raise InputError(f"{Path(options.file).name} is not a picture.")
    parsed = await mind.long_term.intake.parse(Path(options.file), emit)
    found = await mind.long_term.pictures.similar(parsed.picture, None, emit)
    hits = [{"file": each.name, "path": each.path, "score": score} for each, score in found]
    return Report(
        {"hits": hits}, "\n".join(f"{score:.2f}  {each.path}" for each, score in found) or "None is like it."
    )


async def remove(mind: Mind, options: Named, emit: Emit) -> Report:
    removed = await mind.long_term.shelves.remove(options.name)
    return Report(
        {"removed": [each.path for each in removed]},
        f"{plural(len(removed), 'document')} removed. The files are untouched.",
    )


async def keep(mind: Mind, options: Named, emit: Emit) -> Report:
    found = [
        each
        for each in await mind.long_term.documents.all()
        if each.chat_id and options.name in (each.id, each.path, each.name)
    ]
    if not found:
        raise InputError(f"No chat has an attachment called “{options.name}”.")
    await mind.long_term.intake.keep(found[0], SHARED, emit)
    return Report({"kept": found[0].path}, f"{found[0].name} is now one of your documents.")


COMMANDS = (
    Command("docs add", "read and index files and folders", Add, add),
    Command("docs list", "list documents and watched folders", Options, list_documents),
    Command("docs search", "list the passages that match best", Query, search),
    Command("docs similar", "list the kept pictures that look like one", Like, similar),
    Command("docs remove", "erase a document or a watched folder from Mindloft", Named, remove),
    Command("docs keep", "make a chat's attachment one of your documents", Named, keep),
)
