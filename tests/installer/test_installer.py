import io
import subprocess
import sys
import threading
import tomllib
import zipfile

import pytest
from packaging.requirements import Requirement

import environment
import llama_wheel
import running
from tests.support.helpers import cli_json
from tests.support.servers import serving


def test_the_locks_satisfy_pyproject():
    project = tomllib.loads((running.ROOT / "pyproject.toml").read_text())
    groups = project["dependency-groups"]
    for locks, wanted in (
        (("app", *environment.EXTRAS), project["project"]["dependencies"] + groups["install"]),
        (("test",), groups["test"]),
    ):
        lines = [line for group in locks for line in environment.locked(group)]
        locked = {each.name: str(each.specifier)[2:] for each in map(Requirement, lines)}
        for requirement in map(Requirement, wanted):
            assert locked[requirement.name] in requirement.specifier


def test_a_changed_lock_makes_the_environment_stale(tmp_path, monkeypatch):
    monkeypatch.setattr(environment, "VENV", tmp_path)
    monkeypatch.setattr(environment, "LOCKS", tmp_path)
    monkeypatch.setattr(environment, "PYTHON", tmp_path)
    (tmp_path / "app.txt").write_text("a==1")
    assert not environment.is_current("app")
    (tmp_path / "app.ready").write_text(environment._fingerprint("app"))
    assert environment.is_current("app")
    (tmp_path / "app.txt").write_text("a==2")
    assert not environment.is_current("app")


class WheelPage:
    NAME = "llama_cpp_python-0.0.1-py3-none-any.whl"

    def __init__(self):
        self.gate = threading.Event()

    def handle(self, exchange):
        if exchange.path.endswith(".whl"):
            buffer = io.BytesIO()
            with zipfile.ZipFile(buffer, "w") as wheel:
                info = "llama_cpp_python-0.0.1.dist-info"
                wheel.writestr(
                    f"{info}/METADATA", "Metadata-Version: 2.1\nName: llama_cpp_python\nVersion: 0.0.1\n"
                )
                wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
            body, kind = buffer.getvalue(), "application/zip"
        else:
            body, kind = f'<!DOCTYPE html><a href="/{self.NAME}">{self.NAME}</a>'.encode(), "text/html"
        exchange.begin(200, {"Content-Type": kind, "Content-Length": len(body)})
        exchange.wfile.write(body)


@pytest.mark.slow
def test_a_prebuilt_wheel_is_fetched_where_there_is_one(tmp_path, monkeypatch, dead_url):
    monkeypatch.setattr(running, "PYTHON", sys.executable)
    monkeypatch.setenv("PIP_CONFIG_FILE", "/dev/null")
    assert not llama_wheel.fetch("llama-cpp-python==0.0.1", dead_url, tmp_path)
    with serving(WheelPage()) as page:
        assert llama_wheel.fetch("llama-cpp-python==0.0.1", page.url, tmp_path)
    assert (tmp_path / WheelPage.NAME).exists()


def test_a_failing_step_reports_its_last_lines_on_stderr_only(capsys):
    with pytest.raises(running.SetupError, match=r"(?s)Trying failed.*the reason"):
        running.run("Trying", [sys.executable, "-c", "print('the reason'); raise SystemExit(1)"])
    assert capsys.readouterr().out == ""


def test_the_wheel_holds_its_resources_and_chats_outside_the_checkout(tiny, tmp_path, monkeypatch):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=running.ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    where = subprocess.check_output(
        [sys.executable, "-c", "from mindloft.core.folders import *; print(RESOURCES)"], text=True
    )
    assert where.startswith(str(tmp_path))
    assert (tmp_path / "site" / "mindloft" / "_bundled" / "docs" / "chats.md").is_file()
    assert cli_json("ask", "Hello", "--reply-length", 8, cwd=tmp_path)["answer"]


def test_an_install_from_a_git_url_chats_outside_the_checkout(tiny, tmp_path, monkeypatch):
    if not (running.ROOT / ".git").exists():
        pytest.skip("this is not a git clone")
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--no-index"]
    subprocess.run([*install, "--target", tmp_path / "site", f"git+{running.ROOT.as_uri()}"], check=True)
    assert (tmp_path / "site" / "mindloft" / "_bundled" / "resources").is_dir()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    command = [tmp_path / "site" / "bin" / "mindloft", "ask", "Hello", "--reply-length", "8"]
    assert subprocess.check_output(command, cwd=tmp_path).strip()
