"""Messages made by joining rows, from which routing learns what several requests look like."""

import random
from collections import defaultdict
from collections.abc import Sequence

from benchmarks.fitting_models import Example
from benchmarks.fitting_public import Row
from mindloft.foundation.encoders.linear import tokens
from mindloft.workspace.routing.intents import ends

_CONNECTORS = {
    "en": "and|and|and|and then|then|and also|also|oh and|plus|after that|and after that|and can you|btw",
    "de": "und|und|und dann|danach|außerdem|und auch|ach und",
    "es": "y|y|y luego|después|y también|además|ah y",
    "fr": "et|et|et puis|puis|ensuite|et aussi|ah et",
    "it": "e|e|e poi|poi|e anche|inoltre|ah e",
    "pt": "e|e|e depois|depois|e também|além disso|ah e",
}
_COMMON_WORDS = {
    "en": "the my what is to you i it and of for how that this with on can s",
    "de": "der die das ich ist und mir nicht was wie ein eine mein meine auf den bitte mich fur von du noch",
    "es": "el los las y mi mis es cual cuanto por una del hay puedes lo hoy manana gracias que la de en",
    "fr": "le les je est et mon ma mes des du pour moi quel ce pas qu une au merci c que la de",
    "it": "il che di per mio mia sono della ho cosa gli non mi quanto alle grazie puoi nel la",
    "pt": "o os meu minha nao um uma para voce do da qual em pra eu quanto obrigado com que de",
}
_MARKS = (". ", ". ", ", ", "; ", "\n", " ")
_NO_REQUESTS = ("follow_up", "yes", "no")
_LONGEST_PART, _SMALL_TALK = 110, 25


def with_languages(rows: Sequence[Row]) -> list[Row]:
    """A rough guess, to choose connectors by. A row that gives no sign has the language of the one before."""
    guessed, language = [], "en"
    for row in rows:
        words = set(tokens(row.text))
        counts = {name: len(words.intersection(common.split())) for name, common in _COMMON_WORDS.items()}
        if max(counts.values()) > counts[language]:
            language = max(counts, key=counts.__getitem__)
        guessed.append(row._replace(language=language))
    return guessed


def _join(first: str, second: str, language: str, chance: random.Random) -> str:
    mark = chance.choice(_MARKS)
    if first.endswith(("?", "!")) and chance.random() < 0.5:
        mark = " "
    else:
        first = first.rstrip(".?! ")
    if chance.random() < 0.3:
        return f"{first}{mark}{second}"
    connector = chance.choice(_CONNECTORS[language].split("|"))
    if chance.random() < 0.5:
        mark = " "
    return f"{first}{mark}{connector} {second[:1].lower()}{second[1:]}"


def joined(rows: Sequence[Row], count: int) -> list[Example]:
    """Two requests; a command beside talk; or talk alone, so that length and joints prove nothing."""
    chance = random.Random(0)
    pools: dict[str, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        if row.label not in _NO_REQUESTS and len(row.text) <= _LONGEST_PART:
            pools[row.language][row.label].append(row)
    languages = [
        language for language in sorted(pools) if "chat" in pools[language] and len(pools[language]) > 1
    ]
    shares = [7 if language == "en" else 1 for language in languages]
    examples = []
    for language in chance.choices(languages, shares, k=count):
        pool = pools[language]
        commands = sorted(pool.keys() - {"chat"})
        sizes = [min(len(pool[label]), 100) for label in commands]
        talks = chance.choices([0, 1, 2], [6, 3, 1])[0]
        labels = ["chat"] * talks + chance.choices(commands, sizes, k=2 - talks)
        chance.shuffle(labels)
        first, second = (chance.choice(pool[label]) for label in labels)
        several = None if talks == 1 else talks == 0
        text = ends(_join(first.text, second.text, language, chance))
        acts = None if None in (first.acts, second.acts) else first.acts or second.acts
        examples.append(Example(text, tuple(labels), 1, several, acts))
    return examples


def long_messages(rows: Sequence[Row], count: int) -> list[Example]:
    """Several sentences of talk. A quarter have a command before or after them."""
    chance = random.Random(0)
    talk = [row.text for row in rows if row.label == "chat" and row.language == "en" and len(row.text) > 40]
    commands = [row for row in rows if row.label not in ("chat", *_NO_REQUESTS) and row.language == "en"]
    examples = []
    for number in range(count):
        parts = [text.rstrip(".?!") + "." for text in chance.sample(talk, chance.randint(3, 6))]
        if number % 4:
            text = parts[0] + chance.choice(["\n\n", " "]) + " ".join(parts[1:])
            examples.append(Example(ends(text), ("chat",), 1, acts=False))
        else:
            command = chance.choice(commands)
            parts.insert(chance.choice([0, len(parts)]), command.text)
            examples.append(Example(ends(" ".join(parts)), ("chat", command.label), 1, None, command.acts))
    return examples


def after_small_talk(rows: Sequence[Row], count: int) -> list[Example]:
    """A command after a few words of thanks or greeting, or after a yes or no. That is one request."""
    chance = random.Random(0)
    short = [row for row in rows if row.label in ("chat", "yes", "no") and len(row.text) <= _SMALL_TALK]
    openers = [row for row in short if "?" not in row.text]
    commands = [row for row in rows if row.label not in ("chat", *_NO_REQUESTS)]
    examples = []
    for command in chance.sample(commands, count):
        opener = chance.choice([row for row in openers if row.language == command.language] or openers)
        text = opener.text.rstrip(".! ") + chance.choice([", ", ". ", "! ", " "]) + command.text
        examples.append(Example(ends(text), (command.label,), 1, acts=command.acts))
    return examples
