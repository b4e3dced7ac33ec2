import json
import shlex
from collections import defaultdict

import pytest

from mindloft.cli import main


@pytest.fixture
def printed():
    """Every JSON result of this test, under its command's name."""
    return defaultdict(list)


@pytest.fixture
def mindloft(capsys, printed, tmp_path, monkeypatch):
    """Run a command through the public API, as a user's program does, in a folder of its own."""
    (tmp_path / "Work").mkdir()
    monkeypatch.chdir(tmp_path / "Work")

    def run(command, arguments="", status=0):
        found = main([*command.split(), *shlex.split(arguments), "--json"])
        output = capsys.readouterr()
        assert found == status, f"{command} {arguments}: {output.err}"
        printed[command].append(json.loads(output.out))
        return printed[command][-1]

    return run
