import ast
import functools
import tomllib
from pathlib import Path
from string import Formatter

import pytest

import mindloft
from mindloft.core.errors import ToolError
from mindloft.core.folders import RESOURCES
from mindloft.core.language import NAMES, current, detect, speaking, tr
from mindloft.core.phrases import Phrase

PACKAGE = Path(mindloft.__file__).parent


@functools.cache
def module(path):
    return ast.parse(path.read_text("utf-8"))


def texts_of(node, path):
    """A template is a literal, a module's constant, or a choice between those."""
    match node:
        case ast.Constant(value=str(text)):
            return {text}
        case ast.IfExp():
            return texts_of(node.body, path) | texts_of(node.orelse, path)
        case ast.Name(id=name):
            for statement in module(path).body:
                if isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]) == name:
                    return texts_of(statement.value, path)
                if isinstance(statement, ast.ImportFrom) and name in [one.name for one in statement.names]:
                    return texts_of(node, PACKAGE.parent / f"{statement.module.replace('.', '/')}.py")
    pytest.fail(f"{path.name}:{node.lineno} has a template that cannot be looked up: {ast.unparse(node)}")


@functools.cache
def uses():
    """Each template in the code, with the names of the values that are given for it."""
    found = []
    for path in PACKAGE.rglob("*.py"):
        source = path.read_text("utf-8")
        if "core.language" not in source and "core.phrases" not in source:
            continue
        for node in ast.walk(module(path)):
            is_use = isinstance(node, ast.Call) and ast.unparse(node.func) in ("tr", "Phrase")
            if is_use and ast.unparse(node.args[0]) != "self._english":
                given = {keyword.arg for keyword in node.keywords}
                found += [(text, given) for text in texts_of(node.args[0], path)]
    return found


def places(template):
    return {name for _, name, _, _ in Formatter().parse(template) if name is not None}


def test_every_place_is_given_a_value():
    assert [text for text, given in uses() if not places(text) <= given] == []


@pytest.mark.parametrize("code", [code for code in NAMES if code != "en"])
def test_a_catalogue_has_every_template_and_no_other(code):
    catalogue = tomllib.loads((RESOURCES / "phrases" / f"{code}.toml").read_text("utf-8"))
    assert set(catalogue) == {text for text, _ in uses()}
    for english, translated in catalogue.items():
        assert places(translated) == places(english)
        assert translated.count("**") == english.count("**")
        assert translated.endswith("?") == english.endswith("?")  # That is how a turn knows it has asked.


def test_braces_in_a_value_stay_text():
    with speaking("de"):
        assert tr("I removed “{text}”.", text="{text} {0} {") == "Ich habe „{text} {0} {“ entfernt."
        assert tr("Not in the catalogue: {what}", what="{}") == "Not in the catalogue: {}"
    assert current() == "en"


def test_an_error_is_english_for_models_and_translated_for_the_user():
    with speaking("es"):
        error = ToolError(Phrase("There is no file “{name}”.", name="a.txt"))
        assert str(error) == "There is no file “a.txt”."
        assert error.translated() == "No existe el archivo «a.txt»."
        assert ToolError("Plain words.").translated() == "Plain words."


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Erinnere mich morgen an den Müll", "de"),
        ("Recuérdame mañana a las 8 sacar la basura", "es"),
        ("Rappelle-moi demain de sortir les poubelles", "fr"),
        ("Ricordami domani di chiamare la banca", "it"),
        ("Me lembra amanhã de ligar para o banco", "pt"),
        ("Fasse das bitte kurz zusammen: The lease ends in March, and it does not renew by itself.", "de"),
    ],
)
def test_a_language_is_found(text, language):
    assert detect(text) == language


@pytest.mark.parametrize(
    "text",
    [
        "",
        "ok",
        "remnd me tomorow at nien",
        "e4 e5 Nf3 Nc6 Bb5 a6",
        "Translate: Ich habe einen großen Hund",
        "what does je ne sais quoi mean",
        "how do I make cacio e pepe",
        "remind me to call Giuseppe di Stefano",
        'Please translate this "Ich habe einen großen Hund und zwei Katzen"',
        "Summarise this:\nDer Vertrag endet am Monatsende und verlängert sich nicht",
        "Herinner me morgen om acht uur aan de vuilnis",
        "Recorda'm demà a les vuit de treure les escombraries",
        "Amintește-mi mâine să duc gunoiul",
    ],
)
def test_english_is_not_left_lightly(text):
    assert detect(text) == "en"


def test_the_fallback_holds_until_a_message_is_clear():
    assert detect("ok 10", "de") == "de"
    assert detect("what is on my list for tomorrow", "de") == "en"
    assert detect("Herinner me morgen om acht uur aan de vuilnis", "de") == "en"
