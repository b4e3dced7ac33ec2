"""Taking up a call that was waiting for approval when Mindloft closed."""

from dataclasses import replace
from pathlib import Path

from mindloft.core.calls import Verdict
from mindloft.core.errors import InputError
from mindloft.core.text import literal, shorten
from mindloft.core.widgets import ApprovalWidget
from mindloft.specialists.builtin.places import Places
from mindloft.specialists.permissions import Permissions
from mindloft.specialists.toolbox import Toolbox
from mindloft.workspace.approvals import grant_always
from mindloft.workspace.calls import Intent
from mindloft.workspace.digests import file_digests
from mindloft.workspace.situation import Situation


def waiting_for(situation: Situation) -> ApprovalWidget | None:
    """The approval that this message may decide. Only the user's own may, and only for the same agent."""
    request, previous = situation.request, situation.previous
    # The server's turns are private, and so is one that only routes.
    if request.superior or request.trigger or request.chain or situation.caller.private:
        return None
    if not previous or previous.agent_id != situation.agent.id:
        return None
    return previous.kept_approval


async def resume(
    situation: Situation, verdict: Verdict, toolbox: Toolbox, permissions: Permissions
) -> Intent | str | None:
    """The call to run, approved for this once; or why it is not run, in Markdown; or None if nothing waits.

    Either way the approval is spent, so that writing this reply again cannot repeat the call.
    """
    kept, previous = waiting_for(situation), situation.previous
    if not kept or not previous or not await situation.turn.spend_approval(previous.id):
        return None
    call = kept.approval.call
    not_run = f"I did not run {literal(shorten(str(call), 200))}."
    if verdict == "no":
        return f"{not_run} You declined it."
    try:
        tool = await toolbox.get(call.tool)
    except InputError:
        return f"{not_run} That tool is no longer installed."
    if (tool.effect, tool.host(call.arguments)) != (kept.approval.effect, kept.approval.host):
        return f"{not_run} That tool has changed since I asked."
    _restore(situation, kept)
    digests = await file_digests(tool, call.arguments, Places(permissions.own_data), situation.context)
    changed = [name for name in digests | kept.digests if digests.get(name) != kept.digests.get(name)]
    if changed:
        return f"{not_run} {literal(shorten(changed[0], 100))} has changed since I asked."
    if verdict == "always":
        await grant_always(permissions, [situation.agent.id], tool, kept.approval)
    return Intent(tool, call, dictated=not kept.doubted, approved=True, seen=kept.approval.preview)


def _restore(situation: Situation, kept: ApprovalWidget) -> None:
    """Give this turn the folders and the doubts of the one that asked."""
    folders = dict.fromkeys([*map(Path, kept.folders), *situation.context.folders])
    situation.context = replace(situation.context, folders=tuple(folders))
    situation.read_outside |= kept.doubted
