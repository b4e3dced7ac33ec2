"""Run Mindloft's Windows code under Wine, and say what works.

python3 installer/under_wine.py [STEP ...]    the steps are those of tests/windows/journey.py

It is for Debian on x86-64, and needs micromamba. What it fetches and builds is kept in the cache.
"""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import environment
import llama_wheel
import system_packages
from running import PYTHON, ROOT, SetupError, cache_folder, pip, run

WORK = cache_folder() / "wine"
_PREFIX = WORK / "python"
_SITE = _PREFIX / "Lib" / "site-packages"
_MINGW = "x86_64-w64-mingw32"
_STAND_INS = sorted((ROOT / "installer" / "wine").glob("*.c"))
_PROGRAMS = {
    "wine": ["wine", "wine64"],
    f"{_MINGW}-g++-posix": ["g++-mingw-w64-x86-64-posix"],
    "cmake": ["cmake"],
    "ninja": ["ninja-build"],
    "xvfb-run": ["xvfb", "xauth"],
}
_WINE = {
    "WINEPREFIX": str(WORK / "prefix"),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree,mshtml=;winedbg.exe=d;winemenubuilder.exe=d;ucrtbase,mscms=n,b",
    "LC_ALL": "C.UTF-8",
}
_UNALIGNED = "-Wa,-muse-unaligned-vector-move"
"""GCC does not align the stack for AVX on Windows."""
_NEWER_HEADERS = (
    "-DTHREAD_POWER_THROTTLING_STATE=PROCESS_POWER_THROTTLING_STATE "
    "-DTHREAD_POWER_THROTTLING_CURRENT_VERSION=1 -DTHREAD_POWER_THROTTLING_EXECUTION_SPEED=1"
)
_FOR_WINDOWS = """
import sys
from pip._vendor.packaging.requirements import Requirement
windows = {"sys_platform": "win32", "platform_machine": "AMD64", "python_full_version": "3.11.9"}
for pin in map(Requirement, sys.argv[1:]):
    if not pin.marker or pin.marker.evaluate(windows):
        print(f"{pin.name}{pin.specifier}")
"""
"""pip would judge the locks' conditions by this system."""


def prepare() -> None:
    if missing := [
        name for program, names in _PROGRAMS.items() if not shutil.which(program) for name in names
    ]:
        system_packages.require(missing, "This needs Wine and a compiler for Windows")
    pins = environment.locked("app")
    recipes = (Path(__file__), *_STAND_INS)
    ingredients = "".join([*pins, str(ROOT), *(path.read_text() for path in recipes)])
    stamp, wanted = WORK / "ready", hashlib.sha256(ingredients.encode()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    shutil.rmtree(_PREFIX, ignore_errors=True)
    _create_python()
    llama = environment.pinned(environment.LLAMA)
    _install([pin for pin in pins if pin != llama])
    _build_llama(llama)
    _add_stand_ins()
    run("Setting Wine up as Windows 10", ["wine", "winecfg", "-v", "win10"], _WINE)
    stamp.write_text(wanted)


def _create_python() -> None:
    """3.11, since later ones make a call that Wine 8 lacks."""
    if not (micromamba := shutil.which("micromamba")):
        raise SetupError("This needs micromamba on PATH.")
    source = ("--override-channels", "--channel", "conda-forge", "--platform", "win-64")
    create: list[str | Path] = [micromamba, "create", "--yes", "--always-copy", "--prefix", _PREFIX, *source]
    run("Fetching Python for Windows", [*create, "python=3.11", "icu"])
    for library in (_PREFIX / "Library" / "bin").glob("*.dll"):  # Nothing activates this environment.
        shutil.copy(library, _PREFIX)


def _install(pins: list[str]) -> None:
    fitting = subprocess.check_output([PYTHON, "-c", _FOR_WINDOWS, *pins], text=True).split()
    target = ("--platform", "win_amd64", "--python-version", "3.11.9", "--only-binary", ":all:")
    pip(
        "Installing the packages",
        "install",
        "--no-deps",
        "--no-compile",
        *target,
        "-U",
        "-t",
        _SITE,
        *fitting,
    )
    (_SITE / "mindloft.pth").write_text(f"Z:{ROOT / 'desktop'}\n")


def _build_llama(requirement: str) -> None:
    work = WORK / f"llama-{requirement.partition('==')[2]}"
    source, objects = llama_wheel.fetch_source(requirement, work), work / "objects"
    settings = {
        "CMAKE_BUILD_TYPE": "Release",
        "CMAKE_SYSTEM_NAME": "Windows",
        "CMAKE_SYSTEM_PROCESSOR": "AMD64",
        "CMAKE_C_COMPILER": f"{_MINGW}-gcc-posix",
        "CMAKE_CXX_COMPILER": f"{_MINGW}-g++-posix",
        "CMAKE_C_FLAGS": f"{_UNALIGNED} {_NEWER_HEADERS}",
        "CMAKE_CXX_FLAGS": _UNALIGNED,
        **dict.fromkeys(("GGML_NATIVE", "GGML_OPENMP"), "OFF"),
        **dict.fromkeys(("GGML_AVX", "GGML_AVX2", "GGML_FMA", "GGML_F16C", "LLAVA_BUILD"), "ON"),
    }
    flags = [f"-D{name}={value}" for name, value in settings.items()]
    run("Configuring llama.cpp for Windows", ["cmake", "-S", source, "-B", objects, "-G", "Ninja", *flags])
    run("Building llama.cpp for Windows", ["cmake", "--build", objects, "--target", "llama", "mtmd"])
    libraries = shutil.copytree(source / "llama_cpp", _SITE / "llama_cpp") / "lib"
    libraries.mkdir(exist_ok=True)
    runtime = [
        subprocess.check_output([f"{_MINGW}-g++-posix", f"-print-file-name={name}.dll"], text=True).strip()
        for name in ("libstdc++-6", "libgcc_s_seh-1", "libwinpthread-1")
    ]
    for library in (*objects.rglob("*.dll"), *map(Path, runtime)):
        shutil.copy(library, libraries)


def _add_stand_ins() -> None:
    """Qt calls Windows' own ICU, whose functions have no version in their names. Those are passed on."""
    compiler = f"{_MINGW}-gcc-posix"
    for source in _STAND_INS:
        run(f"Building {source.stem}", [compiler, "-shared", source, "-o", _PREFIX / f"{source.stem}.dll"])
    icu = max(_PREFIX.glob("icuuc[0-9]*.dll"))
    exported = subprocess.check_output([f"{_MINGW}-objdump", "-p", icu], text=True)
    version = icu.stem.removeprefix("icuuc")
    names = sorted(set(re.findall(rf"\] (\w+)_{version}$", exported, re.MULTILINE)))
    with tempfile.TemporaryDirectory() as folder:
        forwards = Path(folder, "icuuc.def")
        forwards.write_text("EXPORTS\n" + "".join(f"{name}={icu.stem}.{name}_{version}\n" for name in names))
        run("Building icuuc", [compiler, "-shared", forwards, "-o", _PREFIX / "icuuc.dll"])


def main(steps: list[str]) -> int:
    environment.prepare(testing=False, window=False)
    prepare()
    journey = ROOT / "tests" / "windows" / "journey.py"
    run("Fetching the models", [PYTHON, journey, "--fetch"])
    models = os.environ.get("MINDLOFT_MODELS") or cache_folder() / "models"
    variables = os.environ | _WINE | {"MINDLOFT_MODELS": f"Z:{models}"}
    command = ["xvfb-run", "--auto-servernum", "wine", str(_PREFIX / "python.exe"), f"Z:{journey}", *steps]
    with subprocess.Popen(  # Under Wine, Python cannot start with a file for its standard streams.
        command, env=variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        for line in process.stdout or ():
            print(line.decode(errors="replace").rstrip(), flush=True)
    return process.returncode


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except SetupError as error:
        sys.exit(str(error))
