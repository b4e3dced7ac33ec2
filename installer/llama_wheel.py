"""Getting llama-cpp-python: a kept wheel, else a prebuilt one, else a build for this computer."""

import hashlib
import os
import platform
import shutil
import sys
import tarfile
import zipfile
import zlib
from pathlib import Path

import preflight
from running import SetupError, cache_folder, pip, say, works

MAKERS_WHEELS = "https://abetlen.github.io/llama-cpp-python/whl/" + (
    "metal" if sys.platform == "darwin" else "cpu"
)
_LOADS = "import llama_cpp, llama_cpp.mtmd_cpp; llama_cpp.llama_backend_init()"


def make_sure_of(requirement: str) -> None:
    """See that there is a wheel or a way to build one, before the large downloads begin.

    MINDLOFT_LLAMA_WHEELS replaces the maker's page of wheels; empty, or with CMAKE_ARGS set, we build.
    """
    version = requirement.partition("==")[2]
    folder = wheel_folder(version)
    if any(folder.glob("*.whl")) or _is_installed(version):
        return
    prebuilt = "" if os.environ.get("CMAKE_ARGS") else os.environ.get("MINDLOFT_LLAMA_WHEELS", MAKERS_WHEELS)
    if not (prebuilt and fetch(requirement, prebuilt, folder)):
        preflight.require_compiler()


def install(requirement: str) -> None:
    version = requirement.partition("==")[2]
    folder = wheel_folder(version)
    if _is_installed(version) or _install_kept(folder):
        return
    build(requirement, folder, os.environ.get("CMAKE_ARGS", ""))
    if not _install_kept(folder):
        raise SetupError("llama.cpp was built, but does not load.")


def _is_installed(version: str) -> bool:
    return works(f"{_LOADS}; assert llama_cpp.__version__ == {version!r}")


def wheel_folder(version: str) -> Path:
    """A build uses all that the processor offers, so a home folder shared with another must not reuse it."""
    cpu = Path("/proc/cpuinfo")
    lines = cpu.read_text().splitlines() if cpu.exists() else []
    features = next((line for line in lines if line.startswith(("flags", "Features"))), platform.processor())
    key = hashlib.sha256(f"{features} {os.environ.get('CMAKE_ARGS', '')}".encode()).hexdigest()[:12]
    return cache_folder() / "wheels" / f"llama-{version}-{platform.machine()}-{key}"


def fetch(requirement: str, index: str, folder: Path) -> bool:
    only_wheels = ("--no-deps", "--only-binary", ":all:", "--retries", "0", "--timeout", "15")
    try:
        pip(
            "Looking for a prebuilt llama.cpp",
            "download",
            *only_wheels,
            "-i",
            index,
            "-d",
            folder,
            requirement,
        )
    except SetupError:
        say("There is none for this computer.")
        return False
    for wheel in folder.glob("*.whl"):
        if not _is_whole(wheel):
            say("The prebuilt one is damaged.")
            wheel.unlink()
    return any(folder.glob("*.whl"))


def _is_whole(wheel: Path) -> bool:
    try:
        with zipfile.ZipFile(wheel) as archive:
            return archive.testzip() is None
    except (zipfile.BadZipFile, zlib.error):
        return False


def _install_kept(folder: Path) -> bool:
    """A wheel that does not load here, such as one for another C library, is thrown away."""
    for wheel in folder.glob("*.whl"):
        try:
            pip("Installing llama.cpp", "install", "--no-deps", "--force-reinstall", wheel)
        except SetupError as error:
            if "No space left" in str(error):
                raise
        else:
            if works(_LOADS):
                return True
        wheel.unlink()
    return False


def fetch_source(requirement: str, work: Path, python: Path | None = None) -> Path:
    source = work / "source"
    if not source.exists():
        shutil.rmtree(work, ignore_errors=True)
        only_source = ("--no-deps", "--no-binary", "llama-cpp-python")
        pip("Fetching llama.cpp's source", "download", *only_source, "-d", work, requirement, python=python)
        with tarfile.open(next(work.glob("*.tar.gz"))) as archive:
            archive.extraction_filter = getattr(tarfile, "data_filter", None)
            archive.extractall(work / "unpacked")
        next((work / "unpacked").iterdir()).rename(source)
    return source


def build(requirement: str, folder: Path, flags: str, python: Path | None = None) -> None:
    """The source and the objects stay in the cache until the end, so an interrupted build carries on."""
    preflight.require_compiler()
    work = folder / "work"
    source = fetch_source(requirement, work, python)
    variables = {
        "CMAKE_BUILD_PARALLEL_LEVEL": str(os.cpu_count() or 1),
        "CMAKE_ARGS": flags,
        "SKBUILD_BUILD_DIR": str(work / "objects"),
    }
    label = "Building llama.cpp (once; up to ten minutes)"
    pip(
        label,
        "wheel",
        "--verbose",
        "--no-deps",
        "--wheel-dir",
        folder,
        source,
        variables=variables,
        python=python,
    )
    shutil.rmtree(work)
