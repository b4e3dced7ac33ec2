"""Monty: an interpreter for a subset of Python that has no files or network at all. It works everywhere."""

from mindloft.specialists.sandbox import limits
from mindloft.specialists.sandbox.limits import Outcome


async def run_in_monty(code: str, seconds: float) -> Outcome:
    import pydantic_monty as monty

    printed = monty.CollectString(limits.OUTPUT_CHARACTERS)
    bounds = monty.ResourceLimits(max_feed_duration_secs=seconds, max_memory=limits.MEMORY_BYTES)
    try:
        async with (
            monty.AsyncMonty(request_timeout=seconds + 2) as pool,
            pool.checkout(limits=bounds) as session,
        ):
            value = await session.feed_run(code, print_callback=printed)
    except (monty.MontyRuntimeError, monty.MontySyntaxError) as error:
        if isinstance(error.exception(), TimeoutError):
            return Outcome(printed.output, limits.OUT_OF_TIME)
        if isinstance(error.exception(), MemoryError):
            flooded = f"{limits.OUTPUT_CHARACTERS} bytes" in str(error)
            return Outcome(printed.output, limits.TOO_MUCH_OUTPUT if flooded else limits.OUT_OF_MEMORY)
        return Outcome(printed.output, error.display()[-limits.OUTPUT_CHARACTERS :])
    except monty.MontyCrashedError as error:
        return Outcome(printed.output, limits.OUT_OF_TIME if error.timed_out else limits.OUT_OF_MEMORY)
    except monty.MontyError as error:
        return Outcome(printed.output, str(error))
    return Outcome((printed.output + ("" if value is None else repr(value)))[: limits.OUTPUT_CHARACTERS])
