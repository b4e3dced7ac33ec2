"""``mindloft chess``. python-chess is imported by each command, so that no other waits for it."""

import asyncio
from pathlib import Path
from typing import Annotated, Any, Literal

from mindloft.cli.command import Command, Options, Report, option
from mindloft.core.errors import ConsentError, InputError, ModelError
from mindloft.core.events import Emit, Notice
from mindloft.core.folders import writing
from mindloft.core.text import plural
from mindloft.foundation.options import REPLY_OPTIONS
from mindloft.foundation.scheduler import Caller
from mindloft.mind import Mind

File = Annotated[str, option("a PGN file", positional=True, path="always")]
_LINE_PLIES = 12


class Explain(Options):
    fen: Annotated[str, option("the position")]
    move: Annotated[str | None, option("in UCI or algebraic notation; with none, the best one")] = None
    plain: Annotated[bool, option("skip the model")] = False
    deeper: Annotated[bool, option("search four times as many positions")] = False
    agent: Annotated[str | None, option("in whose voice; by default the Chess Coach's")] = None
    model: Annotated[str | None, option("a model id or a GGUF path", path="if it exists")] = None


class Read(Options):
    file: File


class ReviewFile(Options):
    file: File
    output: Annotated[str | None, option("a file for the annotated PGN", path="always", flag="-o")] = None


class Fetch(Options):
    name: Annotated[str, option("your name on the site", positional=True)]
    site: Annotated[Literal["lichess", "chess.com"], option("where you play")] = "lichess"


class ChooseEngine(Options):
    file: Annotated[str | None, option("a UCI engine to use from now on", positional=True, path="always")] = (
        None
    )


class ChooseTablebases(Options):
    folder: Annotated[str, option("a folder of Syzygy or Gaviota files", positional=True, path="always")]


async def explain(mind: Mind, options: Explain, emit: Emit) -> Report:
    from mindloft.coach.reading.moves import parse_typed
    from mindloft.coach.reading.positions import parse_fen
    from mindloft.coach.talk.discussion import Answer
    from mindloft.coach.voice import Worded, word

    board = parse_fen(options.fen)
    if options.deeper:
        await mind.coach.analyst.deepen(board)
    told = await mind.coach.explain(board, parse_typed(board, options.move) if options.move else None, emit)
    worded = Worded(told.text)
    if not options.plain:
        agent = await mind.agents.find(options.agent) if options.agent else await mind.chess_coach()
        model = await mind.pool.resolve(options.model) if options.model else mind.pool.get(agent.model)
        caller = Caller(agent.id, mind.settings.get(REPLY_OPTIONS), emit, model, private=True)
        try:
            worded = await word(
                mind.scheduler, caller, agent, board, told.sentences, Answer(board, (), told).good
            )
        except (ModelError, ConsentError) as error:
            emit(Notice(f"This is the plain explanation. {error}"))
    line = told.line.moves[: max(_LINE_PLIES, 2 * abs(told.line.mate))]
    data = {
        "best": told.best.moves[0].uci(),
        "line": [each.uci() for each in line],
        "motifs": told.motifs,
        "grade": told.grade,
        "text": worded.text,
        "plain": told.text,
        "score": {
            "centipawns": None if told.line.mate else told.line.centipawns,
            "mate": told.line.mate or None,
        },
        "depth": told.line.depth,
        "sentences": {"kept": worded.kept, "dropped": len(worded.dropped)},
    }
    return Report(data, worded.text)


async def _games(path: str) -> list[tuple[dict[str, Any], Any]]:
    """Each game as ``read`` gives it, with its tree."""
    from mindloft.coach.reading import pgn

    def read() -> list[tuple[dict[str, Any], Any]]:
        games = []
        for number, entry in enumerate(pgn.read_file(Path(path)), 1):
            parsed = pgn.parse_game(entry)
            error = f"Game {number} ({pgn.title_of(entry.headers)}): {parsed.error}" if parsed.error else None
            moves = [each.uci() for each in parsed.game.mainline_moves()]
            games.append(({"headers": entry.headers, "moves": moves, "error": error}, parsed.game))
        return games

    return await asyncio.to_thread(read)


def _failure(games: list[dict[str, Any]]) -> str:
    return games[0]["error"] if all(each["error"] for each in games) else ""


async def read(mind: Mind, options: Read, emit: Emit) -> Report:
    from mindloft.coach.reading.pgn import title_of

    games = [each for each, _ in await _games(options.file)]
    lines = [
        each["error"] or f"{title_of(each['headers'])}: {plural(len(each['moves']), 'half-move')}"
        for each in games
    ]
    return Report(games, "\n".join(lines), _failure(games))


async def review(mind: Mind, options: ReviewFile, emit: Emit) -> Report:
    from mindloft.coach.lines import FAULTS
    from mindloft.coach.reading.pgn import title_of
    from mindloft.coach.review import annotate, review_game

    games, lines, written = await _games(options.file), [], []
    for number, (data, game) in enumerate(games, 1):
        data |= {"accuracy": None, "moves": []}
        try:
            found = (
                None
                if data["error"]
                else await review_game(
                    mind.coach.engine, mind.coach.analyst, game, mind.coach.preferences.skill, emit
                )
            )
        except InputError as error:
            found, data["error"] = None, f"Game {number} ({title_of(data['headers'])}): {error}"
        if not found:
            lines.append(data["error"])
            continue
        data |= {"accuracy": found.accuracy, "moves": found.moves}
        lines.append(
            f"{title_of(data['headers'])}: accuracy {found.accuracy['white']} and {found.accuracy['black']}"
        )
        lines += [
            f"  {(game.ply() + ply) // 2 + 1}. {each.text}"
            for ply, each in enumerate(found.moves)
            if each.grade in FAULTS
        ]
        annotate(game, found)
        written.append(str(game))
    if options.output and written:
        with writing(Path(options.output)) as file:
            print(*written, sep="\n\n", file=file)
    return Report(results := [each for each, _ in games], "\n".join(lines), _failure(results))


async def fetch(mind: Mind, options: Fetch, emit: Emit) -> Report:
    count, new = await mind.coach.fetch(options.site, options.name, emit)
    return Report({"games": count, "new": new}, f"{plural(count, 'game')}, {new:,} of them new.")


async def engine(mind: Mind, options: ChooseEngine, emit: Emit) -> Report:
    if options.file:
        await mind.coach.use_engine(Path(options.file))
    return Report({"file": (path := str(await mind.coach.provide(emit)))}, path)


async def tablebases(mind: Mind, options: ChooseTablebases, emit: Emit) -> Report:
    await mind.coach.use_tablebases(Path(options.folder))
    return Report({"folder": options.folder}, f"Endings are now looked up in {options.folder}.")


COMMANDS = (
    Command("chess explain", "explain a move, or the best one", Explain, explain),
    Command("chess read", "read a PGN file, naming whatever is wrong in it", Read, read),
    Command("chess review", "grade and explain every move of each game", ReviewFile, review),
    Command("chess fetch", "add your latest games from Lichess or Chess.com", Fetch, fetch),
    Command("chess engine", "find or fetch Stockfish, or choose its file", ChooseEngine, engine),
    Command("chess tablebases", "choose a folder of endgame tablebases", ChooseTablebases, tablebases),
)
