"""What a local model is asked and held to, with a script in place of its weights."""

from tests.support.helpers import ask, refusal, run

PLAN = 'notes = read_file("notes.txt")\ncount = count_lines(notes)\nwrite_file("count.txt", count)'
GOAL = "Count the lines of notes.txt and write the number to count.txt"


async def test_a_second_turn_reads_only_what_is_new(mind, engine):
    engine.says("Grüß dich, 田中!", "Lisbon.")
    assert (await ask(mind, "Hello there")).reply.text == "Grüß dich, 田中!"
    turn = await ask(mind, "What is the capital of Portugal?")
    first, second = engine.calls
    assert second.prompt.startswith(first.prompt + first.output)
    assert second.read == turn.trace.usage.evaluated_tokens < first.read / 2
    assert (turn.reply.text, engine.unsaid) == ("Lisbon.", [])


async def test_a_plan_is_written_under_the_real_grammar(mind, engine, granted):
    (granted / "notes.txt").write_text("one\ntwo\n")
    engine.says(PLAN)
    turn = await run(mind, "goal", text=GOAL, allow="*")
    assert (turn["status"], (granted / "count.txt").read_text()) == ("done", "2")
    assert sum(call.read for call in engine.calls) == turn["usage"]["evaluated_tokens"]


async def test_a_script_that_the_grammar_does_not_allow_fails(mind, engine, granted):
    (granted / "notes.txt").write_text("one\ntwo\n")
    engine.says("I would count them.")
    assert "The grammar does not allow" in await refusal(mind, "goal", text=GOAL, allow="*")
    assert not (granted / "count.txt").exists()
