"""The switch for the server, with what another program needs to be given."""

from PySide6.QtWidgets import QCheckBox, QWidget

from mindloft.server.switch import SERVING, Switch
from mindloft.store.settings import Settings
from mindloft.ui.kit.controls import ElidedLabel, button, column, frame, row
from mindloft.ui.kit.panels import Banner, card, field
from mindloft.ui.kit.tasks import launch, watch
from mindloft.ui.markdown.code import copy_text


class ServingCard(QWidget):
    def __init__(self, settings: Settings, switch: Switch) -> None:
        super().__init__()
        self._switch = switch
        self._problem = Banner()
        self._url = ElidedLabel()
        box = QCheckBox("On")
        box.setAccessibleName("Serve other programs")
        box.setChecked(settings.get(SERVING))
        box.clicked.connect(lambda on: launch(settings.put(SERVING, on), self._problem.show_error))
        address = button("Copy address", lambda: copy_text(self._url.text(), address), "quiet", "copy")
        token = button(
            "Copy token",
            lambda: copy_text(switch.address.token if switch.address else "", token),
            "quiet",
            "copy",
        )
        self._details = frame("", row(self._url, address, token, grow=0))
        about = (
            "Programs on this computer that work with OpenAI can use your models and agents instead. "
            "Give them the address, and the token as their API key."
        )
        self.setLayout(column(card(field("Server", about, box), self._details, self._problem)))
        watch(self, switch.changed, lambda _: self._show())
        self._show()

    def _show(self) -> None:
        self._details.setVisible(self._switch.address is not None)
        self._url.setText(self._switch.address.url if self._switch.address else "")
        self._problem.show_error(self._switch.error) if self._switch.error else self._problem.hide()
