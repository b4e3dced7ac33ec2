"""How well search finds passages and facts for casual questions, and the weights that fit its profile.

No chat model is used. The cases in finding.toml are for working: the encoders were chosen on them.
"""

import asyncio
import tomllib
from pathlib import Path
from typing import Any

from sklearn.linear_model import LogisticRegression

from benchmarks.everyday.household import home_of
from benchmarks.harness import fresh_mind, parse_arguments, report, run_command
from mindloft.core.events import ignore
from mindloft.memory.relevance import FAINT, LIKELY, PLAUSIBLE
from mindloft.memory.scopes import SHARED
from mindloft.mind import Mind

CASES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_PASSAGES = 6

Pair = tuple[str, str, bool]
"""A query, a text, and whether the text bears on it."""


async def in_documents(mind: Mind, step: int) -> list[Pair]:
    search, pairs = mind.long_term.search, []
    await run_command(mind, "docs add", path=str(home_of("knowing") / "library"))
    read: dict[bool, list[bool]] = {True: [], False: []}
    for case in CASES["question"][::step]:
        found = await search.search(case["say"], [SHARED], _PASSAGES, ignore)
        excerpts = await search.condense([case["say"]], found)
        read[case["language"] == "en"].append(any(_answers(case, e.passage, e.text) for e in excerpts))
        right = [match.passage for match in found if _answers(case, match.passage, match.passage.text)]
        pairs += [(case["say"], passage.searchable, True) for passage in right]
    for is_english, hits in read.items():
        report(
            f"the answer is among the sentences read, {'English' if is_english else 'other'}, of {len(hits)}",
            sum(hits),
        )
    best = [
        (text, (await search.search(text, [SHARED], 1, ignore))[0]) for text in CASES["unrelated"][::step]
    ]
    for floor in (FAINT, PLAUSIBLE, LIKELY):
        report(
            f"unrelated messages with a passage above {floor}, of {len(best)}",
            sum(m.relevance > floor for _, m in best),
        )
    return pairs + [(text, match.passage.searchable, False) for text, match in best]


def _answers(case: dict[str, str], passage: Any, text: str) -> bool:
    return passage.document.name == case["file"] and case["holds"] in text


async def in_memory(mind: Mind, step: int) -> list[Pair]:
    recall, matters = mind.long_term.recall, CASES["matters"][::step]
    for fact in CASES["facts"]:
        await run_command(mind, "memory add", text=fact)
    await run_command(mind, "memory search", text="index them now")
    recalled = 0
    for case in matters:
        found = await recall.relevant(case["say"], [SHARED], "", ignore, expected=True)
        recalled += case["fact"] in [hit.memory.text for hit in found]
    report(f"the fact that matters is recalled, of {len(matters)}", recalled)
    best = [(text, (await recall.search(text, 1, None, ignore))[0]) for text in CASES["impersonal"][::step]]
    report(
        f"impersonal messages that recall one, of {len(best)}", sum(hit.relevance > LIKELY for _, hit in best)
    )
    return [(case["say"], case["fact"], True) for case in matters] + [
        (text, hit.memory.text, False) for text, hit in best
    ]


async def main() -> None:
    step = 3 if parse_arguments(__doc__).quick else 1
    async with fresh_mind() as mind:
        encoders = mind.encoders
        pairs = [*await in_documents(mind, step), *await in_memory(mind, step)]
        scores = [
            [*await encoders.rerank(query, [text]), *await encoders.compare(query, [text])]
            for query, text, _ in pairs
        ]
        fit = LogisticRegression(C=1000, max_iter=1000, class_weight="balanced").fit(
            scores, [bears for _, _, bears in pairs]
        )
        print(
            f"{encoders.profile}\nwould be fitted with {fit.coef_[0].round(2)} and {fit.intercept_.round(2)}"
        )


if __name__ == "__main__":
    asyncio.run(main())
