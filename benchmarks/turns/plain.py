"""The baseline: a plain llama-cpp-python agent, with tools in its template and its prefix cache on.

It is handed the passages that Mindloft found, and any call of its gets Mindloft's result, both at no cost.
It reads a job as JSON, and prints a line of JSON for each conversation.
"""

import json
import sys
import time
from datetime import datetime
from itertools import islice, takewhile
from typing import Any

from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from benchmarks.speed.bare import load
from benchmarks.turns.player import REPLY_TOKENS, Row
from mindloft.foundation import hardware

_CONTEXT = 8192


class Agent:
    def __init__(self, file: str, tools: list[dict[str, Any]]) -> None:
        self._model, self._tools = load(file, _CONTEXT, hardware.threads(), flash=False), tools
        self._template = Jinja2ChatFormatter(self._model.metadata["tokenizer.chat_template"], "", "")
        self._system = f"You are a helpful assistant. Be brief. It is {datetime.now():%A %d %B %Y, %H:%M}."

    def converse(self, turns: list[Row]) -> list[Row]:
        messages, rows = [{"role": "system", "content": self._system}], []
        for turn in turns:
            started = time.perf_counter()
            messages.append({"role": "user", "content": f"{turn['passages']}\n{turn['text']}".strip()})
            if "<tool_call>" in self._reply(messages):
                messages.append({"role": "tool", "content": turn["result"]})
                self._reply(messages)
            rows.append({"seconds": time.perf_counter() - started, "reply": messages[-1]["content"]})
        return rows

    def _reply(self, messages: list[Any]) -> str:
        model = self._model
        prompt = self._template(messages=messages, xml_tools=self._tools, enable_thinking=False).prompt
        written = model.generate(model.tokenize(prompt.encode(), special=True), temp=0)
        tokens = list(islice(takewhile(lambda token: token != model.token_eos(), written), REPLY_TOKENS))
        text = model.detokenize(tokens, special=True).decode(errors="replace")
        messages.append({"role": "assistant", "content": text})
        return text


def play(file: str, tools: list[dict[str, Any]], conversations: list[list[Row]]) -> None:
    agent = Agent(file, tools)
    agent.converse([{"text": "Hello", "passages": "", "result": ""}])
    for turns in conversations:
        print(json.dumps(agent.converse(turns)), flush=True)


if __name__ == "__main__":
    play(**json.load(sys.stdin))
