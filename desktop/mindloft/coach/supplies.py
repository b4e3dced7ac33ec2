"""Finding Stockfish and the names of openings, or fetching them with no administrator rights."""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

SOURCES = "the system's package server or github.com"
_RELEASES = "https://github.com/official-stockfish/Stockfish/releases/download/sf_17.1"
_OPENINGS = "https://raw.githubusercontent.com/lichess-org/chess-openings/master"
_BUILDS = {
    ("linux", "x86_64"): "stockfish-ubuntu-x86-64-sse41-popcnt.tar",
    ("darwin", "arm64"): "stockfish-macos-m1-apple-silicon.tar",
    ("win32", "amd64"): "stockfish-windows-x86-64-sse41-popcnt.zip",
}
_OFF_PATH = ("/usr/games", "/usr/local/games", "/opt/homebrew/bin", "/usr/local/bin", "/snap/bin")
_DEBIAN_OPENINGS = "usr/share/pgn-extract/eco.pgn"
_BUNDLED = Path(sys.prefix, "chess")
_MOST_BYTES = 300_000_000
_WAIT_S = 300
_NAME = "stockfish.exe" if sys.platform == "win32" else "stockfish"


class SupplyError(Exception):
    """Something could not be fetched. The message says what was tried."""


def find_engine(folder: Path) -> Path | None:
    """``folder`` is where we keep what we fetch."""
    links = Path(os.environ.get("LOCALAPPDATA", folder), "Microsoft", "WinGet", "Links")
    places = os.pathsep.join([os.environ.get("PATH", ""), *_OFF_PATH, str(links), str(folder), str(_BUNDLED)])
    return Path(found) if (found := shutil.which("stockfish", path=places)) else None


def find_openings(folder: Path) -> Path | None:
    places = [each / name for each in (folder, _BUNDLED) for name in ("openings.tsv", "eco.pgn")]
    places.append(Path("/", _DEBIAN_OPENINGS))
    return next((each for each in places if each.is_file()), None)


def fetch_engine(folder: Path) -> Path:
    """Debian's package where the system has a source for it, and otherwise the official release."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as name:
        work = Path(name)
        program = _from_debian("stockfish", "usr/games/stockfish", work) or _from_release(work)
        program.chmod(0o755)
        return program.replace(folder / _NAME)


def fetch_openings(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as name:
        work = Path(name)
        if found := _from_debian("pgn-extract", _DEBIAN_OPENINGS, work):
            return found.replace(folder / "eco.pgn")
        parts = [_download(_source(_OPENINGS), f"{each}.tsv", work).read_bytes() for each in "abcde"]
        (work / "all").write_bytes(b"".join(parts))
        return (work / "all").replace(folder / "openings.tsv")


def _source(official: str) -> str:
    return os.environ.get("MINDLOFT_CHESS_DOWNLOADS", official)


class Apt:
    """Unpacks Debian's packages into a folder. Where the system's lists are missing or stale, it
    fetches its own.
    """

    def __init__(self, work: Path) -> None:
        self._work = work
        self._options: tuple[str, ...] = ()
        self.unpacked = work / "unpacked"

    @staticmethod
    def available() -> bool:
        return bool(shutil.which("apt-get") and shutil.which("dpkg"))

    def unpack(self, *packages: str) -> bool:
        work = self._work
        if self._run("apt-get", *self._options, "download", *packages) is None:
            (work / "lists" / "partial").mkdir(parents=True, exist_ok=True)
            settings = (f"Dir::State::Lists={work / 'lists'}", f"Dir::Cache={work}", "Debug::NoLocking=1")
            self._options = tuple(word for each in settings for word in ("-o", each))
            self._run("apt-get", *self._options, "update")
            self._run("apt-get", *self._options, "download", *packages)
        results = [self._run("dpkg", "-x", each, self.unpacked) for each in work.glob("*.deb")]
        return bool(results) and None not in results

    def rehearse(self, package: str) -> str:
        """What apt says that installing it would do."""
        return (
            self._run("apt-get", *self._options, "--simulate", "install", "--no-install-recommends", package)
            or ""
        )

    def _run(self, *command: str | Path) -> str | None:
        with suppress(subprocess.SubprocessError):
            return subprocess.run(
                command,
                cwd=self._work,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=_WAIT_S,
                check=True,
            ).stdout
        return None


def _from_debian(package: str, member: str, work: Path) -> Path | None:
    apt = Apt(work)
    return (
        found
        if Apt.available() and apt.unpack(package) and (found := apt.unpacked / member).is_file()
        else None
    )


def _from_release(work: Path) -> Path:
    import tarfile
    import zipfile

    if not (build := _BUILDS.get((sys.platform, platform.machine().lower()))):
        raise SupplyError("Stockfish has no official build for this kind of computer")
    archive, program = _download(_source(_RELEASES), build, work), work / "program"
    member = f"stockfish/{Path(build).stem}" + ".exe" * build.endswith(".zip")
    try:
        if build.endswith(".zip"):
            with zipfile.ZipFile(archive) as zipped:
                program.write_bytes(zipped.read(member))
        else:
            with tarfile.open(archive) as tarred:
                program.write_bytes(file.read() if (file := tarred.extractfile(member)) else b"")
    except (tarfile.TarError, zipfile.BadZipFile, KeyError, EOFError):
        raise SupplyError("the download was damaged") from None
    return program


def _download(source: str, name: str, work: Path) -> Path:
    import http.client
    import ssl
    import urllib.request

    import truststore

    if not source:
        raise SupplyError("downloads are switched off")
    trusting = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # On a Mac, Python has no certificates.
    try:
        with urllib.request.urlopen(f"{source}/{name}", timeout=30, context=trusting) as response:
            data = response.read(_MOST_BYTES)
            if response.length:
                raise SupplyError("the download was cut short")
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise SupplyError(f"{name} could not be downloaded ({error})") from None
    (work / name).write_bytes(data)
    return work / name
