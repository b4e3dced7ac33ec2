"""Thumbs on a reply. A thumb down asks what it should have said."""

from PySide6.QtWidgets import QWidget

from mindloft.chats.messages import Messages
from mindloft.learning.examples import Examples
from mindloft.ui.kit import dialogs
from mindloft.ui.kit.controls import Choice, column, frame, text_box
from mindloft.ui.kit.fields import Field
from mindloft.workspace.routing.labels import CORRECTIONS


async def rate(
    parent: QWidget, examples: Examples, messages: Messages, message_id: str, *, good: bool
) -> bool:
    """Returns whether it was rated."""
    reply, earlier = await messages.get(message_id), await examples.rating(message_id)
    given: tuple[str, str] | None = ("", "")
    if not good:
        correction, route = (
            text_box("What it should have said"),
            Choice("What it should have done", lambda _: None),
        )
        correction.setPlainText(earlier.wanted if earlier and earlier.unwanted else "")
        route.offer(
            [("It did the right kind of thing", ""), *((words, key) for key, words in CORRECTIONS.items())],
            earlier and earlier.route,
        )
        fields = (
            Field(
                "What it should have said",
                correction,
                "Optional. You can then teach the agent with it in Labs, under Learning.",
            ),
            Field(
                "What it should have done",
                route,
                "Messages like this one will be handled that way from now on.",
            ),
        )
        dialog = dialogs.question(
            parent, "Correct this reply", frame("", column(*fields, gap=2)), "Keep as an example", "primary"
        )
        given = await dialogs.answer(dialog, lambda: (correction.toPlainText(), route.currentData()))
    if given:
        await examples.rate(
            await messages.get(reply.parent_id or reply.id),
            reply,
            good=good,
            correction=given[0],
            route=given[1],
        )
    return bool(given)
