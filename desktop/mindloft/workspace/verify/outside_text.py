"""Telling when text that strangers may have written has reached a turn."""

from mindloft.core.events import Cited, Event, Prompted
from mindloft.core.thought import Section

_SECTIONS = (Section.PASSAGES, Section.SCENE)


def brings_outside_text(event: Event) -> bool:
    """A passage counts once a model has been shown it, whether or not the reply goes on to cite it."""
    if isinstance(event, Prompted):
        return any(span.segment.section in _SECTIONS for span in event.spans)
    return isinstance(event, Cited)
