"""Headlines in the agent's feeds that bear on its drives."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from functools import partial

from mindloft.core.calls import Invocation
from mindloft.drives.feeds import Headline
from mindloft.initiative.judge import Judge
from mindloft.initiative.leads import Lead
from mindloft.initiative.suggestions import Suggestion, digest

_SHOWN_FOR = timedelta(days=3)


def headline_leads(judge: Judge, headlines: Sequence[Headline]) -> Iterator[Lead]:
    async def follow(headline: Headline) -> list[Suggestion]:
        task = (
            await judge.task_in("In the news", headline.title)
            if await judge.cares_about(headline.title)
            else ""
        )
        if not task:
            return []
        now, call = datetime.now(), Invocation("add_todo", {"items": [task]})
        shown = (now.timestamp(), (now + _SHOWN_FOR).timestamp())
        key, source = digest("headline", headline.title), headline.source or "A news feed"
        return [
            Suggestion(
                key,
                judge.agent.id,
                "headline",
                task,
                headline.title,
                source,
                "Add to my list",
                (call,),
                *shown,
            )
        ]

    for headline in headlines if judge.agent.drives else ():
        yield Lead(digest("headline", headline.title), partial(follow, headline))
