"""Fetching a player's latest games from Lichess or Chess.com. Only the name is sent, and only on request."""

import asyncio
import re
from typing import Literal

import msgspec

from mindloft.coach.reading.pgn import MOST_BYTES, Entry, split_games
from mindloft.core.errors import DownloadError, InputError
from mindloft.core.events import Emit, Notice, Progress
from mindloft.core.text import plural
from mindloft.foundation.network import Purpose, open_client

Site = Literal["lichess", "chess.com"]

ADDRESSES: dict[Site, str] = {"lichess": "https://lichess.org", "chess.com": "https://api.chess.com"}
NAMES: dict[Site, str] = {"lichess": "Lichess", "chess.com": "Chess.com"}
MOST_GAMES = 300
_MOST_MONTHS = 24


class _Archives(msgspec.Struct):
    archives: list[str]


class _Game(msgspec.Struct):
    pgn: str = ""


class _Month(msgspec.Struct):
    games: list[_Game]


async def fetch_games(site: Site, name: str, emit: Emit, most: int = MOST_GAMES) -> list[Entry]:
    """Newest first."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{1,29}", name):
        raise InputError(f"“{name[:40]}” is not a player's name on {NAMES[site]}.")
    emit(Progress(f"Asking {NAMES[site]}"))
    if site == "lichess":
        data = await _get(
            site, f"/api/games/user/{name}?max={most}&clocks=true", name, "application/x-chess-pgn"
        )
        entries = await asyncio.to_thread(list, split_games(data.decode(errors="replace")))
        return [entry for entry in entries if entry.headers]
    path, found = f"/pub/player/{name.lower()}/games", list[Entry]()
    try:
        months = msgspec.json.decode(await _get(site, f"{path}/archives", name), type=_Archives).archives
        # Only the year and month are taken from each address, so that no other host can be named.
        for month in re.findall(r"\d{4}/\d\d$", "\n".join(months), re.MULTILINE)[::-1][:_MOST_MONTHS]:
            try:
                games = msgspec.json.decode(await _get(site, f"{path}/{month}", name), type=_Month).games
            except InputError:
                emit(Notice(f"{NAMES[site]} has no archive for {month}, so that month is left out."))
                continue
            found += [entry for each in reversed(games) for entry in split_games(each.pgn)]
            emit(Progress(f"{plural(len(found), 'game')} so far"))
            if len(found) >= most:
                break
    except msgspec.DecodeError:
        raise DownloadError(f"{NAMES[site]} gave an answer that cannot be read.") from None
    return found[:most]


async def _get(site: Site, path: str, name: str, accept: str = "application/json") -> bytes:
    url, data = ADDRESSES[site] + path, bytearray()
    async with await open_client(url, Purpose.GAMES, None, 60) as client:
        import httpx2

        try:
            async with client.stream("GET", url, headers={"Accept": accept}) as response:
                if response.status_code in (404, 410):
                    raise InputError(f"{NAMES[site]} has no player called {name}.")
                if response.status_code != 200:
                    wait = " It asks for a minute's wait." * (response.status_code == 429)
                    raise DownloadError(f"{NAMES[site]} refused (status {response.status_code}).{wait}")
                async for block in response.aiter_bytes():
                    data += block
                    if len(data) > MOST_BYTES:
                        raise DownloadError(f"{NAMES[site]} sent more than can be kept.")
        except httpx2.HTTPError:
            raise DownloadError(f"{NAMES[site]} cannot be reached, or broke off.") from None
    return bytes(data)
