"""Getting llama-cpp-python: a kept wheel, else a prebuilt one, else a build for this computer."""

import hashlib
import os
import platform
import shutil
import sys
import tarfile
from pathlib import Path

import system_packages
from running import SetupError, cache_folder, pip, say, works

MAKERS_WHEELS = "https://abetlen.github.io/llama-cpp-python/whl/" + (
    "metal" if sys.platform == "darwin" else "cpu"
)
_LOADS = "import llama_cpp, llama_cpp.mtmd_cpp; llama_cpp.llama_backend_init()"


def install(requirement: str) -> None:
    """MINDLOFT_LLAMA_WHEELS replaces the maker's page of wheels; empty, or with CMAKE_ARGS set, we build."""
    version = requirement.partition("==")[2]
    if works(f"{_LOADS}; assert llama_cpp.__version__ == {version!r}"):
        return
    folder = wheel_folder(version)
    prebuilt = "" if os.environ.get("CMAKE_ARGS") else os.environ.get("MINDLOFT_LLAMA_WHEELS", MAKERS_WHEELS)
    if _install_kept(folder) or (prebuilt and fetch(requirement, prebuilt, folder) and _install_kept(folder)):
        return
    build(requirement, folder, os.environ.get("CMAKE_ARGS", ""))
    if not _install_kept(folder):
        raise SetupError("llama.cpp was built, but does not load.")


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
    return True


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


def build(requirement: str, folder: Path, flags: str, python: Path | None = None) -> None:
    """The source and the objects stay in the cache until the end, so an interrupted build carries on."""
    if sys.platform == "linux" and not shutil.which("c++"):
        system_packages.require(["build-essential"], "Building llama.cpp needs a C++ compiler")
    work = folder / "work"
    source = work / "source"
    if not source.exists():
        shutil.rmtree(work, ignore_errors=True)
        only_source = ("--no-deps", "--no-binary", "llama-cpp-python")
        pip("Fetching llama.cpp's source", "download", *only_source, "-d", work, requirement, python=python)
        with tarfile.open(next(work.glob("*.tar.gz"))) as archive:
            archive.extraction_filter = getattr(tarfile, "data_filter", None)
            archive.extractall(work / "unpacked")
        next((work / "unpacked").iterdir()).rename(source)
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
