"""Build a folder that runs Mindloft with no Python and no compiler, and pack it. Needs micromamba.

python3 installer/bundle.py [FOLDER]    by default into dist/

It holds a whole Python from conda-forge, rather than a frozen program, because the workers and the sandbox
start Python by itself.
"""

import os
import platform
import plistlib
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import llama_wheel
import preflight
from environment import EXTRAS, LLAMA, install_torch, locked, pinned
from running import ROOT, SetupError, cache_folder, pip, run, say

sys.path.append(str(ROOT / "desktop"))

from mindloft import __version__

FILES = ROOT / "installer" / "bundled"
_WINDOWS, _MAC = sys.platform == "win32", sys.platform == "darwin"
_X11 = ("libxkbcommon", "xcb-util-cursor", "xcb-util-image", "xcb-util-keysyms", "xcb-util-wm")
"""What Qt needs and many desktops lack. Graphics drivers and fonts must be the system's own."""
_X11_LIBRARIES = ("libxcb-*.so.?", "libxkbcommon*.so.?")
_PORTABLE = "-DGGML_NATIVE=OFF -DGGML_OPENMP=OFF"
"""On x86 that leaves AVX2, which LanceDB needs as well."""
_UNNEEDED = (
    "include",
    "conda-meta",
    "share/man",
    "share/doc",
    "**/site-packages/torch/include",
    "**/site-packages/torch/test",
)


def build(into: Path) -> Path:
    """Returns the archive, beside which the folder is left."""
    preflight.require_supported()
    name = f"Mindloft-{__version__}-{platform.system().lower()}-{platform.machine().lower()}"
    shutil.rmtree(top := into / name, ignore_errors=True)
    prefix = top / ("Mindloft.app/Contents/Resources/python" if _MAC else "python")
    python = _create_python(prefix)
    _install_packages(python)
    run("Fetching Stockfish", [python, ROOT / "installer" / "fetch_chess.py", prefix / "chess"])
    for path in (each for pattern in _UNNEEDED for each in list(prefix.glob(pattern))):
        shutil.rmtree(path)
    (_finish_mac if _MAC else _finish_windows if _WINDOWS else _finish_linux)(top, prefix, python)
    shutil.copy(ROOT / "LICENSE", top)
    # The folder may end up read-only, and then nothing could be compiled on first use.
    compiling: list[str | Path] = [
        python,
        "-m",
        "compileall",
        "-qq",
        "-j0",
        "-s",
        prefix,
        "--invalidation-mode",
        "unchecked-hash",
    ]
    subprocess.run([*compiling, "-f", *prefix.glob("[Ll]ib")], check=False)
    say("Packing...")
    if _WINDOWS:
        return Path(shutil.make_archive(str(top), "zip", into, name))
    subprocess.run(["tar", "-czf", f"{name}.tar.gz", name], cwd=into, check=True)
    return into / f"{name}.tar.gz"


def _create_python(prefix: Path) -> Path:
    if not (micromamba := shutil.which("micromamba")):
        raise SetupError("Building a bundle needs micromamba on PATH.")
    packages = ["python=3.11", "pip", *(_X11 if sys.platform == "linux" else ())]
    source = ("--override-channels", "--channel", "conda-forge")
    run(
        "Fetching Python",
        [micromamba, "create", "--yes", "--always-copy", "--prefix", prefix, *source, *packages],
    )
    return prefix / ("python.exe" if _WINDOWS else "bin/python3.11")


def _install_packages(python: Path) -> None:
    """All of them, since a bundle's folder may be read-only."""
    lines = sorted({line for group in ("app", *EXTRAS) for line in locked(group)})
    torch, llama = pinned("torch", "torch"), pinned(LLAMA)
    wheels = cache_folder() / "wheels" / f"portable-{llama.replace('==', '-')}-{platform.machine()}"
    if not any(wheels.glob("*.whl")):
        llama_wheel.build(llama, wheels, _PORTABLE, python)
    install = ("install", "--no-deps", "--no-compile", "--no-warn-script-location")
    with tempfile.TemporaryDirectory() as folder:
        requirements = Path(folder, "requirements.txt")
        requirements.write_text("\n".join(each for each in lines if each not in (torch, llama)))
        pip("Installing the packages", *install, "-r", requirements, *wheels.glob("*.whl"), python=python)
        install_torch(torch, python)
        pip(
            "Building Mindloft",
            "wheel",
            "--no-deps",
            "--no-build-isolation",
            "-w",
            folder,
            ROOT,
            python=python,
        )
        pip("Installing Mindloft", *install, *Path(folder).glob("*.whl"), python=python)


def _finish_linux(top: Path, prefix: Path, python: Path) -> None:
    """Qt looks for libraries beside its own first."""
    qt = next(prefix.glob("lib/python3.11/site-packages/PySide6/Qt/lib"))
    for library in (each for pattern in _X11_LIBRARIES for each in (prefix / "lib").glob(pattern)):
        (qt / library.name).symlink_to(os.path.relpath(library, qt))
    _write_launcher(top / "mindloft", python)
    shutil.copy(FILES / "install", top)
    shutil.copy(ROOT / "resources" / "icons" / "mindloft.svg", top)


def _finish_mac(top: Path, prefix: Path, python: Path) -> None:
    contents = top / "Mindloft.app" / "Contents"
    _write_launcher(contents / "MacOS" / "mindloft", python)
    _write_icon(python, contents / "Resources" / "mindloft.icns")
    facts = {
        "CFBundleName": "Mindloft",
        "CFBundleIdentifier": "app.mindloft",
        "CFBundleExecutable": "mindloft",
        "CFBundleIconFile": "mindloft.icns",
        "CFBundlePackageType": "APPL",
        "CFBundleShortVersionString": __version__,
        "NSMicrophoneUsageDescription": "To hear what you say to your agents, on this computer alone.",
        "NSHighResolutionCapable": True,
    }
    (contents / "Info.plist").write_bytes(plistlib.dumps(facts))


def _finish_windows(top: Path, prefix: Path, python: Path) -> None:
    _write_icon(python, top / "mindloft.ico")
    for name in ("mindloft.cmd", "mindloft.iss"):
        (top / name).write_text((FILES / name).read_text().replace("@VERSION@", __version__))


def _write_launcher(path: Path, python: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    relative = shlex.quote(os.path.relpath(python, path.parent))
    path.write_text((FILES / "mindloft").read_text().replace("@PYTHON@", relative))
    path.chmod(0o755)


def _write_icon(python: Path, target: Path) -> None:
    source = ROOT / "resources" / "icons" / "mindloft.svg"
    run("Drawing the icon", [python, FILES / "icon.py", source, target], {"QT_QPA_PLATFORM": "offscreen"})


if __name__ == "__main__":
    try:
        print(build(Path(sys.argv[1] if sys.argv[1:] else ROOT / "dist").resolve()))
    except SetupError as error:
        sys.exit(str(error))
