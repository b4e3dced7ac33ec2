from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from mindloft.agents.agent import Skill, SkillFile
from mindloft.agents.skills import parse_skill, read_skills, spell_skill, write_skill
from mindloft.core.errors import InputError
from tests.support.helpers import ask

MINUTES = Skill(
    "meeting-minutes", "Turn rough notes of a meeting into minutes.", "Start with the word DECISIONS."
)
words = st.text(st.characters(categories=("L", "N", "P", "S", "Zs")), min_size=1, max_size=40)


@given(words, st.lists(words | st.just("---"), min_size=1, max_size=4))
def test_a_skill_is_read_as_it_was_written(description, lines):
    skill = Skill("a-1", " ".join(["For", *description.split()]), "\n".join(["Do", *lines]).strip())
    assert parse_skill(spell_skill(skill), "other") == skill


@given(
    st.lists(
        st.sampled_from(["---\n", "name: ", "description: ", "a", ": ", "[", "&x ", "*x", "\n", "? ", "|"])
    )
)
def test_anything_else_is_refused_in_words(pieces):
    with suppress(InputError):
        assert parse_skill("".join(["---\n", *pieces, "\n---\nDo it."]), "name").instructions


def test_a_folder_as_people_save_it_goes_out_as_it_came_in(tmp_path):
    (folder := tmp_path / "skills" / "My Skill" / "references").mkdir(parents=True)
    text = "\ufeff---\r\ndescription: Use when: café talk\r\nallowed-tools: Bash\r\n---\r\nBe brief."
    (folder.parent / "skill.md").write_bytes(text.encode())
    (folder / "terms.md").write_text("Latte: milk")
    (folder / "logo.png").write_bytes(b"\x89PNG\xff")
    (tmp_path / "secret.txt").write_text("hunter2")
    (folder / "link.md").symlink_to(tmp_path / "secret.txt")
    (tmp_path / "skills" / "broken").mkdir()
    (tmp_path / "skills" / "broken" / "SKILL.md").write_text("No heading")
    found = read_skills(tmp_path / "skills")
    files = (SkillFile("references/terms.md", "Latte: milk"),)
    assert found.skills == (Skill("my-skill", "Use when: café talk", "Be brief.", files),)
    assert all(name in " ".join(found.warnings) for name in ("broken/SKILL.md", "logo.png", "link.md"))
    assert read_skills(write_skill(found.skills[0], tmp_path)).skills == found.skills
    with pytest.raises(InputError, match="already has a folder"):
        write_skill(found.skills[0], tmp_path)


@pytest.mark.parametrize("path", ["../x", "/x", "C:x", "a\\..\\..\\x", ""])
def test_a_file_cannot_leave_its_skill_s_folder(tmp_path, path):
    with pytest.raises(InputError, match="inside its own folder"):
        write_skill(replace(MINUTES, files=(SkillFile(path, "x"),)), tmp_path)


async def test_a_skill_is_read_only_when_it_is_relevant_or_named(mind, scripted, encoders):
    await mind.agents.save(replace(await mind.agents.find(), skills=(MINUTES,)))
    for number, (message, used) in enumerate(
        [
            ("Why is the sky blue?", False),
            ("write up the minutes of our meeting", True),
            ("/meeting-minutes hi", True),
        ]
    ):
        scripted.script = ["minutes of a meeting: 1"] if message.startswith("write") else []
        await ask(mind, message, f"chat {number}")
        assert ("DECISIONS" in str(scripted.sent())) == used
