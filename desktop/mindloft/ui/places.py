"""The places on the rail, and the pages of each."""

from msgspec import Struct

TODAY = "Today"


class Page(Struct, frozen=True):
    name: str
    manual: str
    """The page of the manual that F1 opens."""


class Place(Struct, frozen=True):
    name: str
    icon: str
    pages: tuple[Page, ...]
    at_foot: bool = False


PLACES = (
    Place("Chat", "chat-circle", (Page("Chat", "chats"),)),
    Place(TODAY, "sun-horizon", (Page(TODAY, "triggers"),)),
    Place("Agents", "users-three", (Page("Agents", "agents"),)),
    Place(
        "Library",
        "books",
        (Page("Documents", "documents"), Page("Tables", "tables"), Page("Memory", "memory")),
    ),
    Place(
        "Automations",
        "flow-arrow",
        (
            Page("Triggers", "triggers"),
            Page("Workflows", "workflows"),
            Page("Teams", "teams"),
            Page("Tools", "tools"),
        ),
    ),
    Place("Chess", "horse", (Page("Chess", "chess"),)),
    Place(
        "Labs",
        "flask",
        (
            Page("Learning", "learning"),
            Page("Fine-tuning", "learning"),
            Page("Reflection", "learning"),
            Page("Cognition test", "learning"),
            Page("Worlds", "teams"),
        ),
        at_foot=True,
    ),
    Place(
        "Settings",
        "gear-six",
        (Page("General", "settings"), Page("Models", "models"), Page("Your data", "data")),
        at_foot=True,
    ),
)
PAGES = {page.name: (place, page) for place in PLACES for page in place.pages}
