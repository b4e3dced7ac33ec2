import pytest
from msgspec.structs import replace
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QSystemTrayIcon

from mindloft.agents.triggers import Schedule, Trigger, Use
from mindloft.drives import login
from tests.support.helpers import until


async def write(person, name, text):
    (await person.find(name, QPlainTextEdit)).setPlainText(text)


async def save(person):
    await person.click("Save")
    await until(lambda: not person.all("Save")[0].isEnabled())


@pytest.mark.slow
async def test_an_agent_built_only_through_forms_has_its_persona_trigger_and_tool(person, mind, scripted):
    await person.click("Agents")
    await person.click("New agent")
    await person.sees("Describe your agent")
    await person.type("Name", "ada", enter=False)
    await person.sees("Another agent is already called ada.")
    await person.click("Save")
    await person.sees("Say in a sentence who it is")
    await person.type("Name", "Chef", enter=False)
    await write(person, "Instructions", "You are a gruff ship's cook.")
    await person.click("Style")
    await write(person, "What it cares about", "Waste nothing.")
    await person.click("Tools")
    await person.click("Sums, units and dates")
    await person.click("1 tool asks you first")
    await person.click("Always allow: Run Python code")
    await person.sees("1 tool may act without asking")

    await person.click("Triggers")
    await person.click("Add a trigger")
    await person.click("Save trigger")
    await person.sees("Give at least one phrase")
    await write(person, "Phrases", "what's for dinner")
    await person.choose("Do this", "Show these exact words")
    await write(person, "Words", "Beans. Again.")
    await person.click("Save trigger")
    await person.sees("When I say “what's for dinner”")

    await person.send("What's for dinner?")
    assert (person.replies(), scripted.requests) == (["Beans. Again."], [])
    assert "Chef" not in [each.name for each in await mind.agents.all()]

    await save(person)
    await person.click("Chat", index=0 if person.all("Chat")[0].property("kind") != "page" else -1)
    await person.sees("Hello, I'm Chef.")
    await person.send("Good evening")
    assert "gruff ship's cook" in scripted.sent()[0][1]
    assert "Waste nothing." in scripted.sent()[0][1]
    await person.send("What's for dinner?")
    await person.send("Run this: print(6 * 7)")
    await person.send("6 * 7")
    assert person.replies()[1:3] == ["Beans. Again.", "It ran. Its output is: 42"]
    assert "may not use calculator" in person.replies()[3]


async def test_an_earlier_version_is_restored(person, mind):
    await person.click("Agents")
    await person.click("Style")
    await person.type("Tone", "icy", enter=False)
    await save(person)
    await person.click("Agent actions")
    await person.pick("Earlier versions")
    await person.pick("Until today")
    await person.sees("This is the earlier version")
    await save(person)
    assert (await mind.agents.find()).tone == ""


async def test_leaving_a_form_offers_to_save_it(person, mind):
    await person.click("Agents")
    await person.click("Style")
    await person.type("Tone", "icy", enter=False)
    await person.click("New agent")
    await person.click("Keep editing")
    assert (await person.find("Tone", QLineEdit)).text() == "icy"
    await person.go("Chat")
    await person.click("Save them")
    await until(lambda: person.all("Save") and not person.all("Save")[0].isEnabled())
    assert (await mind.agents.find()).tone == "icy"
    await person.type("Tone", "warm", enter=False)
    await person.click("New agent")
    await person.sees("Save your changes to Ada?")
    await person.click("Discard")
    await person.sees("Describe your agent")
    assert (await mind.agents.find()).tone == "icy"


async def test_a_schedule_settles_its_permissions_and_offers_login(person, mind, granted, monkeypatch):
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    await person.click("Agents")
    await person.click("Triggers")
    await person.click("Add a trigger")
    await person.choose("When this happens", "A time comes")
    await person.type("Time", "every blue moon", enter=False)
    await person.sees("I cannot read")
    await person.type("Time", "every day at 7:30", enter=False)
    await person.choose("Do this", "Use a tool")
    await person.choose("Tool", "Add to the end of a file")
    await person.type("path", "log.txt", enter=False)
    await write(person, "content", "ran")
    await person.click("Add to the end of a file")
    await person.click("Start Mindloft at login, so that this is not missed")
    await person.type("Trigger name", "Log", enter=False)
    await person.click("Save trigger")
    await person.sees("Every day at 07:30")
    await save(person)
    assert login.starts_at_login()
    await person.go("Today")
    await person.click("Run Log now")
    await person.sees("I added to log.txt.")
    assert (granted / "log.txt").read_text() == "ran\n"


async def test_today_holds_approvals_and_reminders(person, mind, granted):
    await person.send("Remind me in 1 second to stretch")
    trigger = Trigger(
        "Note", Schedule("2020-01-01T09:00"), Use("write_file", {"path": "a.txt", "content": "x"})
    )
    await mind.agents.save(replace(await mind.agents.find(), triggers=(trigger,)))
    await person.sees("Today (3)")
    await person.go("Today")
    await person.click("Allow once")
    await person.sees("I wrote a.txt.")
    await person.click("Snooze Stretch")
    await person.pick("1 hour")
    await person.click("Cancel Stretch")
    await person.click("Cancel it")
    await person.sees("Nothing yet.")


@pytest.mark.qt_log_ignore("No such signal", "No Icon set", extend=True)
async def test_closing_the_window_leaves_it_in_the_tray_only_while_something_is_due(person, monkeypatch):
    monkeypatch.setattr(QSystemTrayIcon, "isSystemTrayAvailable", lambda: True)
    assert not person.window.stays_running()
    await person.send("Remind me tomorrow to vote")
    await until(person.window.stays_running)


@pytest.mark.slow
async def test_a_goal_is_approved_stepped_and_changed_in_the_monitor(person, scripted, granted):
    (granted / "a.txt").write_text("b\na\n")
    scripted.script = [
        'a = read_file("a.txt")\nwrite_file("b.txt", sort_lines(a))',
        'copy_file("b.txt", "c.txt")',
    ]
    await person.click("Inspector")
    await person.click("Goal")
    await person.send("Sort a.txt into b.txt")
    await person.sees("The plan waits for your approval.")
    await person.sees("Check: b.txt exists")
    await person.click("One step")
    await person.sees("Next sub-task, after step 1")
    await person.type("Add a task", "Copy b.txt to c.txt")
    await person.sees("You added it.")
    await person.click("Run")
    for tool in ("Write a file", "Copy files"):
        await person.sees(f"Allow “{tool}”?")
        await person.click("Allow once")
    await person.sees("The goal is done.")
    assert (granted / "c.txt").read_text() == "a\nb\n"


async def test_a_past_thought_is_edited_and_run_again(person, scripted):
    scripted.script = ["Hello.", "Ahoy."]
    await person.send("Hi")
    await person.click("How this reply was made")
    await person.click("Tokens, scores and the Thought")
    await person.click("Edit and run again…")
    await write(person, "Agent profile", "You are a pirate.")
    await person.click("Run again")
    await person.sees("Ahoy.")
    assert "pirate" in scripted.sent()[0][1]
    assert (await person.find("First answer")).toPlainText() == "Hello."
    await person.click("Close")
    assert person.replies() == ["Hello."]
