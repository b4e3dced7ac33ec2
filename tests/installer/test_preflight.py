import os
import subprocess
import sys
from pathlib import Path

import pytest

import environment
import llama_wheel
import preflight
import running
import start


@pytest.fixture
def pretend(monkeypatch):
    def pretend(build, machine, version=""):
        monkeypatch.setattr("sysconfig.get_platform", lambda: build)
        monkeypatch.setattr("platform.machine", lambda: machine)
        monkeypatch.setattr("platform.mac_ver", lambda: (version, (), machine))
        monkeypatch.setattr("platform.libc_ver", lambda: ("glibc" if version else "", version))

    return pretend


@pytest.mark.parametrize(
    ("system", "advice"),
    [
        (("linux-x86_64", "x86_64", "2.34"), ""),
        (("linux-x86_64", "x86_64", "2.31"), "glibc 2.34"),
        (("linux-x86_64", "x86_64"), "glibc 2.34"),
        (("linux-aarch64", "aarch64", "2.36"), "glibc 2.39"),
        (("linux-riscv64", "riscv64", "2.40"), "not made for this system"),
        (("freebsd-14.0-amd64", "amd64"), "not made for this system"),
        (("macosx-10.9-universal2", "arm64", "14"), ""),
        (("macosx-10.9-universal2", "arm64", "13.6.1"), "macOS 14"),
        (("macosx-10.9-universal2", "x86_64", "15.1"), "Apple silicon"),
        (("win-amd64", "AMD64"), ""),
        (("win-amd64", "ARM64"), ""),
        (("win-arm64", "ARM64"), "Python for x64"),
    ],
)
def test_an_unsupported_system_gets_one_sentence(pretend, system, advice):
    pretend(*system)
    problem = preflight.system_problem()
    assert (advice in problem, bool(problem), ". " in problem) == (True, bool(advice), False)


def test_a_deep_folder_is_refused_only_where_paths_must_be_short(monkeypatch):
    monkeypatch.setattr(preflight, "VENV", Path("deep" * 20))
    assert not preflight.path_problem()
    monkeypatch.setattr(preflight, "allows_long_paths", lambda: False)
    assert "too long" in preflight.path_problem()


def test_nothing_is_made_on_an_unsupported_system(pretend, tmp_path, monkeypatch):
    pretend("win-arm64", "ARM64")
    monkeypatch.setattr(environment, "VENV", tmp_path / "venv")
    with pytest.raises(running.SetupError, match="x64"):
        environment.provide(["app"])
    assert not (tmp_path / "venv").exists()


@pytest.mark.parametrize(
    ("system", "advice"),
    [("Darwin", "xcode-select"), ("Windows", "Build Tools"), ("Linux", "build-essential")],
)
def test_a_missing_compiler_is_named_before_any_package_is_installed(tmp_path, monkeypatch, system, advice):
    installed = []
    monkeypatch.setattr(environment, "VENV", tmp_path)
    monkeypatch.setattr(environment, "_ensure_venv", lambda: None)
    monkeypatch.setattr(environment, "_install", installed.append)
    monkeypatch.setattr(llama_wheel, "works", lambda code: False)
    monkeypatch.setattr("platform.system", lambda: system)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("MINDLOFT_LLAMA_WHEELS", "")
    monkeypatch.delenv("CXX", raising=False)
    with pytest.raises(running.SetupError, match=advice):
        environment.provide(["app"])
    assert not installed


def test_the_py_launcher_is_asked_for_a_supported_python(tmp_path, monkeypatch):
    (launcher := tmp_path / "py").write_text(
        f'#!/bin/sh\n[ "$1" = -3.12 ] && shift && exec "{sys.executable}" "$@"\n'
    )
    launcher.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert start.find_supported_python() == sys.executable


def test_a_damaged_wheel_is_known_before_it_is_relied_on(tmp_path):
    (tmp_path / "a.whl").write_bytes(b"PK\x03\x04 cut short")
    assert not llama_wheel._is_whole(tmp_path / "a.whl")


@pytest.mark.slow
def test_set_up_needs_only_the_standard_library():
    code = "import environment, llama_wheel, preflight; from mindloft.core.locks import FileLock"
    subprocess.run(
        [sys.executable, "-S", "-c", code], cwd=running.ROOT / "installer", env=os.environ, check=True
    )
