"""Each released command still takes its flags, their values, and its other arguments in their order."""

import re

import pytest

from mindloft import __version__
from mindloft.cli import main
from tests.contract.promised import PROMISED, missing


def help_for(command, capsys):
    assert main([*command.split(), "--help"]) == 0
    return capsys.readouterr().out


def words_of(text):
    return set(re.findall(r"[\w.-]+", text))


@pytest.mark.parametrize("area", PROMISED["commands"])
def test_every_command_takes_what_it_took(area, capsys):
    for command, promise in PROMISED["commands"][area].items():
        shown, promised = help_for(command, capsys), promise.get("takes", "").split()
        assert {"--json", *promised} <= words_of(shown), command
        arguments = re.findall(r"^  ([A-Z]+) ", shown, re.MULTILINE)
        promised_arguments = [word for word in promised if word.isupper()]
        assert arguments[: len(promised_arguments)] == promised_arguments, command


def test_the_program_itself_takes_what_it_took(capsys):
    assert {"--version", "--json", "--background", "--home"} <= words_of(help_for("", capsys))
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"mindloft {__version__}\n"
    assert (main(["chats", "show", "No such chat"]), main(["chats", "no-such-action"])) == (1, 2)


def test_a_field_that_is_gone_or_of_another_kind_is_noticed():
    shape = {"hits": [{"id": "text", "score": "number", "agent": "any"}]}
    assert missing(shape, [{"hits": [{"id": "a", "score": 0.5, "agent": None, "new": 1}]}]) == []
    assert missing(shape, [{"hits": [{"id": 7, "score": 1}]}]) == [
        (".hits[].agent", "any"),
        (".hits[].id", "text"),
    ]
    assert len(missing(shape, [{"hits": []}])) == 3
