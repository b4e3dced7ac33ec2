"""Which language a turn is answered in."""

from mindloft.core.language import Language, detect
from mindloft.core.widgets import ChoicesWidget
from mindloft.workspace.situation import Situation


class ChatLanguages:
    def __init__(self) -> None:
        self._latest: dict[str, tuple[str, Language]] = {}
        """Each chat's latest message and its language. A click is saved in English words, which hide that."""

    def find(self, situation: Situation) -> Language:
        """That of the message, or of those before it if it is short or a click. Call it in a thread.

        What a trigger or another agent sent is answered in English.
        """
        if not situation.is_users_own:
            return "en"
        earlier = self._so_far(situation)
        language = earlier if _is_click(situation) else detect(situation.prose, earlier)
        if message_id := situation.turn.question.id:  # A draft has none.
            self._latest[situation.chat_id] = (message_id, language)
        return language

    def _so_far(self, situation: Situation) -> Language:
        messages = [message for message in situation.recent if message.role == "user"]
        latest = self._latest.get(situation.chat_id)
        if latest and messages and messages[-1].id == latest[0]:
            return latest[1]
        language: Language = "en"
        for message in messages:
            language = detect(message.text, language)
        return language


def _is_click(situation: Situation) -> bool:
    widgets = situation.previous.widgets if situation.previous else ()
    options = [option for widget in widgets if isinstance(widget, ChoicesWidget) for option in widget.options]
    return bool(situation.request.call or situation.request.verdict) or situation.text in options
