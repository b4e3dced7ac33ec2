"""Skills: instructions for one kind of request, read from and written to folders with a SKILL.md."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from mindloft.agents.agent import Skill, SkillFile
from mindloft.agents.validation import MOST_SKILL_CHARACTERS, MOST_SKILL_FILES, MOST_SKILLS, skill_problem
from mindloft.core.encodings import decode
from mindloft.core.errors import InputError
from mindloft.core.folders import writing
from mindloft.core.text import clean, shorten

MAIN_FILE = "SKILL.md"
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?P<fields>.*?)\n---[ \t]*(?:\n(?P<body>.*))?", re.DOTALL)
_ONE_LINE_FIELD = re.compile(r"^(?P<key>name|description): (?P<value>[^\s\"'|>].*)$", re.MULTILINE)
_LONGEST_FRONT_MATTER = 10_000
_MOST_LOOKED_AT, _DEEPEST = 500, 3


@dataclass(frozen=True)
class FoundSkills:
    skills: tuple[Skill, ...]
    warnings: tuple[str, ...]


def slug(name: str) -> str:
    """A name as the format wants it, which is also that of the skill's folder."""
    return "-".join(re.findall(r"[^\W_]+", name.lower()))[:64].strip("-")


def read_skills(folder: Path) -> FoundSkills:
    """The skill in a folder, or those in its subfolders. One that cannot be read is named."""
    if not folder.is_dir():
        raise InputError(f"There is no folder at {folder}.")
    if _main_file(folder):
        return _read_skill(folder)
    inner = [
        path for path in sorted(folder.iterdir())[:_MOST_LOOKED_AT] if path.is_dir() and _main_file(path)
    ]
    if not inner:
        raise InputError(f"Neither {folder.name} nor any folder in it has a {MAIN_FILE}.")
    if len(inner) > MOST_SKILLS:
        raise InputError(f"{folder.name} holds {len(inner)} skills, and an agent can have {MOST_SKILLS}.")
    skills: list[Skill] = []
    warnings: list[str] = []
    for path in inner:
        try:
            found = _read_skill(path)
        except InputError as error:
            found = FoundSkills((), (str(error),))
        skills += found.skills
        warnings += found.warnings
    return FoundSkills(tuple(skills), tuple(warnings))


def parse_skill(text: str, folder_name: str) -> Skill:
    import yaml

    parts = _FRONT_MATTER.fullmatch(clean(text).replace("\r\n", "\n").replace("\r", "\n"))
    if not parts:
        raise InputError("It must start with its name and description, between two lines of ---.")
    if len(parts["fields"]) > _LONGEST_FRONT_MATTER:
        raise InputError(f"The part between the --- lines can have {_LONGEST_FRONT_MATTER:,} characters.")
    front = parts["fields"].replace("\u00a0", " ")  # As when it was copied from a web page.
    try:
        fields = yaml.load(front, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        # People write "description: Use when: …", which is not YAML, and other programs accept it.
        fields = {line["key"]: line["value"] for line in _ONE_LINE_FIELD.finditer(front)}
    pairs = fields.items() if isinstance(fields, dict) else ()
    texts = {key.lower(): clean(value) for key, value in pairs if isinstance(value, str)}
    skill = Skill(
        slug(texts.get("name") or folder_name),
        " ".join(texts.get("description", "").split()),
        (parts["body"] or "").strip(),
        licence=texts.get("license", "").strip(),
    )
    if problem := skill_problem(skill):
        raise InputError(problem)
    return skill


def spell_skill(skill: Skill) -> str:
    import yaml

    fields = {"name": skill.name, "description": skill.description}
    if skill.licence:
        fields["license"] = skill.licence
    front = yaml.safe_dump(fields, allow_unicode=True, sort_keys=False, width=_LONGEST_FRONT_MATTER)
    return f"---\n{front}---\n\n{skill.instructions}\n"


def write_skill(skill: Skill, parent: Path) -> Path:
    """Into a new folder of the skill's name, which is returned."""
    if problem := skill_problem(skill):
        raise InputError(problem)
    folder = parent / skill.name
    if folder.exists():
        raise InputError(f"{parent.name} already has a folder called {skill.name}. Choose another place.")
    for file in (SkillFile(MAIN_FILE, spell_skill(skill)), *skill.files):
        (folder / file.path).parent.mkdir(parents=True, exist_ok=True)
        with writing(folder / file.path) as output:
            output.write(file.text)
    return folder


def _main_file(folder: Path) -> Path | None:
    return next((path for path in folder.iterdir() if path.name.lower() == MAIN_FILE.lower()), None)


def _read_skill(folder: Path) -> FoundSkills:
    main = _main_file(folder)
    if not main or not main.is_file():
        raise InputError(f"{folder.name} has no {MAIN_FILE}.")
    try:
        if main.stat().st_size > MOST_SKILL_CHARACTERS * 4:
            raise InputError(f"A skill can have {MOST_SKILL_CHARACTERS:,} characters in all.")
        skill = parse_skill(decode(main.read_bytes()), folder.name)
    except InputError as error:
        raise InputError(f"{folder.name}/{main.name}: {error}") from None
    files: list[SkillFile] = []
    left_out: list[str] = []
    room = MOST_SKILL_CHARACTERS - len(skill.instructions)
    for path in _files_in(folder, _DEEPEST):
        if path == main:
            continue
        name = clean(path.relative_to(folder).as_posix())
        text = _text_of(path, room) if len(files) < MOST_SKILL_FILES else None
        if text is None:
            left_out.append(name)
        else:
            files.append(SkillFile(name, text))
            room -= len(text)
    warnings = []
    if left_out:
        names = shorten(", ".join(left_out), 200)
        warnings.append(f"Left out of {skill.name}, as links, too large or not text: {names}.")
    if any(file.path.startswith("scripts/") for file in files):
        warnings.append(f"The scripts of {skill.name} are kept, but never run.")
    whole = Skill(skill.name, skill.description, skill.instructions, tuple(files), skill.licence)
    return FoundSkills((whole,), tuple(warnings))


def _files_in(folder: Path, depth: int) -> Iterator[Path]:
    for path in sorted(folder.iterdir())[:_MOST_LOOKED_AT]:
        if path.name.startswith("."):
            continue
        if depth and path.is_dir() and not path.is_symlink():
            yield from _files_in(path, depth - 1)
        else:
            yield path


def _text_of(path: Path, room: int) -> str | None:
    """A link is not followed: it could bring any file of the user's into a prompt or an export."""
    if path.is_symlink() or not path.is_file() or path.stat().st_size > room:
        return None
    try:
        text = path.read_bytes().decode()
    except UnicodeDecodeError:
        return None
    return text if text == clean(text) else None
