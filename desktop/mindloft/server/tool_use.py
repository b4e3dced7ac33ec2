"""The client's own tools: calls to them are returned, never run."""

from mindloft.core.calls import ToolSpec
from mindloft.core.errors import ModelError
from mindloft.core.thought import Thought
from mindloft.foundation.calling import Proposal, confirm, offering, propose
from mindloft.foundation.scheduler import Assignment
from mindloft.server.replies import Reply
from mindloft.server.requests import ChatRequest
from mindloft.workspace.verify.arguments import (
    COMPOSED,
    Evidence,
    is_placeholder,
    question_for,
    without_inventions,
)


async def offer_tools(
    assignment: Assignment,
    request: ChatRequest,
    thought: Thought,
    specs: list[ToolSpec],
    most_tokens: int,
    reply: Reply,
) -> bool:
    """Returns False if the reply is still to be written in words."""
    proposal = await propose(
        assignment,
        thought,
        specs,
        insist=request.must_call,
        several=request.parallel_tool_calls is not False,
        most_tokens=most_tokens,
        show=reply.follow,
    )
    if request.must_call and not proposal.calls:
        raise ModelError(f"The model made no valid call: {proposal.problem or 'it answered in words'}.")
    answered = request.answered_calls if assignment.embedded and not request.must_call else []
    if proposal.calls and all(each in answered for each in proposal.calls):
        return False  # A small model can ask for the same result for ever.
    if proposal.problem:
        reply.say(f"I could not make a valid call: {proposal.problem}.")
    elif (
        assignment.embedded
        and not request.must_call
        and (missing := await _guessed(assignment, thought, specs, proposal))
    ):
        reply.say(question_for(missing))
    else:
        for call in proposal.calls:
            reply.call(call)
    return bool(proposal.calls or proposal.problem or proposal.words)


async def _guessed(
    assignment: Assignment, thought: Thought, specs: list[ToolSpec], proposal: Proposal
) -> list[str]:
    """The required arguments that were made up, and are to be asked for.

    A value may follow from the rest of a request, as a state does from a city. It passes if the model
    stands by the call at a second look.
    """
    evidence = Evidence("\n".join(each.text for each in thought))
    schemas = {each.name: each.parameters for each in specs}
    for call in proposal.calls:
        kept, missing = without_inventions(schemas[call.tool], call.arguments, evidence, COMPOSED)
        if not missing:
            continue
        may_follow = kept and not any(is_placeholder(call.arguments[name]) for name in missing)
        if not may_follow or not (
            proposal.confirmed
            or await confirm(assignment, offering(assignment, thought, specs), proposal.calls)
        ):
            return missing
    return []
