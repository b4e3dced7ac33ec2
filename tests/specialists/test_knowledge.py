from dataclasses import replace

import pytest
from msgspec import structs

from mindloft.core.calls import Approval, Invocation
from mindloft.core.errors import ToolError
from mindloft.core.widgets import ApprovalWidget, ChoicesWidget, ForgetWidget
from mindloft.memory.forgetting import Order
from mindloft.specialists.toolbox import run_tool
from tests.support.helpers import files_holding, turn_request, visible
from tests.support.tools import undo, use

FACT = "The *spare* key is under the Zanzibar gnome"


async def turn(mind, text, tool, allow=("*",), **arguments):
    request = replace(turn_request(allow=allow), call=Invocation(tool, arguments))
    return await (await mind.stream.send(text, request, "test")).wait()


async def current(mind):
    return [memory.text for memory in await mind.memories.listed() if not memory.superseded_by]


async def test_a_correction_keeps_history_and_can_be_taken_back(mind):
    await use(mind, "remember", "I live in Leeds")
    assert "replaces “I live in Leeds”" in (await use(mind, "remember", "I live in York")).answer
    corrected = await use(mind, "correct_memory", "i live in york.", "Home is a boat")
    assert await current(mind) == ["Home is a boat"]
    await undo(mind, corrected)
    assert await current(mind) == ["I live in York"]
    assert len(await mind.memories.listed()) == 4


async def test_a_correction_replaces_only_what_it_describes(mind, encoders):
    await use(mind, "remember", "My brother plays the cello")
    await use(mind, "correct_memory", "my sister plays", "My sister plays the oboe")
    await use(mind, "correct_memory", "brother's cello", "My brother plays the viola")
    assert await current(mind) == ["My brother plays the viola", "My sister plays the oboe"]


async def test_forgetting_from_a_turn_asks_and_then_leaves_nothing(mind, folders):
    told = await turn(mind, f"Note this. {FACT}", "remember", fact=FACT)
    (memory,) = await mind.memories.listed()
    (offer,) = told.calls[0].undo
    offered = await turn(mind, "Undo", offer.tool, **offer.arguments)
    assert offered.widgets == (ForgetWidget(memory.id),)
    assert offered.text.endswith("Forget it?")
    await mind.workshop.permissions.grant(told.agent_id, "forget_memory")
    assert (await turn(mind, "Go", "forget_memory", (), id=memory.id)).calls[0].status == "declined"
    done = await turn(mind, "Yes", "forget_memory", id=memory.id)
    assert (done.status, done.calls[0].status) == ("done", "done")
    assert not files_holding(folders.home, "Zanzibar")


async def test_a_blanked_reply_with_waiting_calls_still_opens(mind, folders):
    reply = await turn(mind, "Hello", "list_todos")
    call = Invocation("remember", {"fact": FACT})
    widgets = (ChoicesWidget(("That",), (call,)), ApprovalWidget(Approval("1", call, "remember")))
    await mind.messages.update(structs.replace(reply, widgets=widgets))
    await mind.forget(Order(texts=[FACT], also=[f"message:{reply.id}"]))
    assert len((await visible(mind))[-1].widgets) == 2
    assert not files_holding(folders.home, "Zanzibar")


async def test_a_document_is_added_only_if_attached_granted_or_typed(mind, encoders, granted, tmp_path):
    typed, other, attached = (tmp_path / name for name in ("typed.txt", "other.txt", "attached.txt"))
    for path in (typed, other, attached, granted / "granted.txt"):
        path.write_text("Otters sleep holding hands.")
    reply = await turn(mind, f"Keep {typed}, please", "list_todos")
    await mind.long_term.shelves.add(attached, "", reply.chat_id)
    context = await mind.workshop.context(await mind.agents.find(), reply.chat_id)
    context, tool = (
        replace(context, message_id=reply.parent_id),
        await mind.workshop.toolbox.get("add_document"),
    )
    for path in (other, tmp_path):
        with pytest.raises(ToolError, match="outside the granted"):
            await run_tool(tool, {"path": str(path)}, context)
    for path in (str(typed), "granted.txt", ""):
        await run_tool(tool, {"path": path}, context)
    library = await mind.long_term.documents.all([""])
    assert [document.name for document in library] == ["attached.txt", "granted.txt", "typed.txt"]
