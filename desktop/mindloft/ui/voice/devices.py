"""The microphone and the loudspeaker. Qt Multimedia is loaded only when one of them is first wanted."""

import asyncio

from PySide6.QtCore import (
    QBuffer,
    QByteArray,
    QCoreApplication,
    QIODevice,
    QMicrophonePermission,
    QObject,
    Qt,
)

from mindloft.core.errors import MindloftError
from mindloft.foundation.senses.jobs import Sound

try:
    from PySide6.QtMultimedia import (
        QAudioDevice,
        QAudioFormat,
        QAudioSink,
        QAudioSource,
        QMediaDevices,
        QtAudio,
    )
except ImportError as error:
    raise MindloftError(
        "Sound needs some software that is missing. On Debian or Ubuntu, type this in a terminal:\n"
        "sudo apt-get install libpulse0 libva2 libva-drm2"
    ) from error

NO_MICROPHONE = "There is no microphone. Connect one, and check that the system lets Mindloft use it."
NOT_ALLOWED = "Mindloft may not use the microphone. Allow it in your system's privacy settings."
NO_SPEAKER = "There is no speaker or headphones to play this on. Connect some, and try again."
_RATE = 16_000
_POLL_S = 0.03


def _mono(device: QAudioDevice, rate: int) -> QAudioFormat:
    """At the device's own rate if it does not take this one."""
    wanted = QAudioFormat()
    wanted.setChannelCount(1)
    wanted.setSampleFormat(QAudioFormat.SampleFormat.Int16)
    wanted.setSampleRate(rate)
    if not device.isFormatSupported(wanted):
        wanted.setSampleRate(device.preferredFormat().sampleRate())
    return wanted


async def ask_for_microphone(asker: QObject) -> None:
    """macOS gives an app only silence until it has asked. Other systems need no asking."""
    app, permission = QCoreApplication.instance(), QMicrophonePermission()
    assert app
    status = app.checkPermission(permission)
    if status == Qt.PermissionStatus.Denied:
        raise MindloftError(NOT_ALLOWED)
    if status == Qt.PermissionStatus.Undetermined:
        answered = asyncio.Event()
        app.requestPermission(permission, asker, lambda _: answered.set())
        await answered.wait()


class Microphone(QObject):
    def __init__(self, parent: QObject) -> None:
        if (device := QMediaDevices.defaultAudioInput()).isNull():
            raise MindloftError(NO_MICROPHONE)
        super().__init__(parent)
        self._source = QAudioSource(device, _mono(device, _RATE), self)
        self._source.setBufferSize(self._source.format().bytesForDuration(1_000_000))
        self.rate = self._source.format().sampleRate()
        self._stream: QIODevice | None = self._source.start()

    async def read(self) -> bytes:
        """What has arrived in the last moment."""
        await asyncio.sleep(_POLL_S)
        if not self._stream or self._source.state() == QtAudio.State.StoppedState:
            raise MindloftError(NO_MICROPHONE)
        return bytes(self._stream.readAll().data())

    def close(self) -> None:
        self._source.stop()
        self.deleteLater()


class Loudspeaker(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._sink: QAudioSink | None = None
        self._held = False

    @staticmethod
    def require() -> QAudioDevice:
        if (device := QMediaDevices.defaultAudioOutput()).isNull():
            raise MindloftError(NO_SPEAKER)
        return device

    @property
    def sounding(self) -> bool:
        return self._sink is not None and not self._held

    async def play(self, sound: Sound) -> None:
        """Until it ends, or the caller is cancelled."""
        while self._held:
            await asyncio.sleep(_POLL_S)
        device = self.require()
        sink = self._sink = QAudioSink(device, _mono(device, sound.rate), self)
        buffer = QBuffer(sink)
        buffer.setData(QByteArray(_resampled(sound, sink.format().sampleRate())))
        buffer.open(QIODevice.OpenModeFlag.ReadOnly)
        try:
            sink.start(buffer)
            while (
                sink.state() in (QtAudio.State.ActiveState, QtAudio.State.SuspendedState)
                or not buffer.atEnd()
            ):
                if sink.state() == QtAudio.State.StoppedState:
                    raise MindloftError(NO_SPEAKER)
                await asyncio.sleep(_POLL_S)
        finally:
            self._sink = None
            sink.stop() if buffer.atEnd() and sink.state() == QtAudio.State.IdleState else sink.reset()
            sink.deleteLater()

    def hold(self, held: bool) -> None:
        self._held = held
        if self._sink:
            self._sink.suspend() if held else self._sink.resume()

    def close(self) -> None:
        self.hold(False)


def _resampled(sound: Sound, rate: int) -> bytes:
    if rate == sound.rate:
        return sound.samples
    import numpy as np

    samples = np.frombuffer(sound.samples, np.int16)
    moments = np.arange(0, len(samples) - 1, sound.rate / rate)
    return bytes(np.interp(moments, np.arange(len(samples)), samples).astype(np.int16).tobytes())
