"""Servers that list, refuse and answer in the formats that their makers document."""

import json

from tests.support.servers import FakeOpenAI


def delta(ending=None, **fields):
    return {"choices": [{"delta": fields, "finish_reason": ending}]}


class Make(FakeOpenAI):
    """``pages`` are its own routes. ``refusal`` gives a status and a body for a request that it rejects."""

    def __init__(self):
        super().__init__()
        self.refused = 0

    def handle(self, exchange):
        if exchange.path.endswith("/chat/completions"):
            exchange.path = "/v1/chat/completions"
        elif exchange.path == "/v1beta/openai/models":
            exchange.path = "/v1/models"
        elif page := self.page(exchange):
            return exchange.send_json(page)
        return super().handle(exchange)

    def page(self, exchange):
        return None

    def refusal(self, request):
        return None

    def thinks(self, request):
        return False

    def _reply_to(self, request):
        if refusal := self.refusal(request):
            self.refused += 1
            return lambda exchange: exchange.send_json(refusal[1], refusal[0])
        if self.thinks(request) and (request.get("max_tokens") or request["max_completion_tokens"]) < 200:
            self.refused += 1
            spent = {"choices": [{"message": {"content": ""}, "finish_reason": "length"}]}
            return lambda exchange: exchange.send_json(spent)
        return super()._reply_to(request)


class Ollama(Make):
    """It thinks unless the effort is none, and loads a model with far less context than that could read."""

    def __init__(self):
        super().__init__()
        self.shown = {
            "qwen3:4b": {"capabilities": ["completion", "tools", "thinking", "vision"]},
            "nomic-embed-text:latest": {"capabilities": ["embedding"]},
            "big:latest": {"capabilities": ["completion"], "remote_host": "https://cloud.test:443"},
        }
        self.models = [{"id": name, "object": "model", "owned_by": "library"} for name in self.shown]
        self.loaded = []

    def page(self, exchange):
        if exchange.path == "/api/ps":
            return {"models": [{"name": name, "model": name, "context_length": 8192} for name in self.loaded]}
        if exchange.path not in ("/api/show", "/api/generate"):
            return None
        name = json.loads(exchange.rfile.read(int(exchange.headers["Content-Length"])))["model"]
        if exchange.path == "/api/generate":
            self.loaded.append(name)
            return {"model": name, "response": "", "done": True, "done_reason": "load"}
        facts = {"details": {"format": "gguf"}, "model_info": {"qwen3.context_length": 131072}}
        return facts | self.shown[name]

    def thinks(self, request):
        return request.get("reasoning_effort") != "none"


class LmStudio(Make):
    def page(self, exchange):
        if exchange.path == "/api/v0/models/scripted":
            return {
                "type": "llm",
                "state": "loaded",
                "max_context_length": 131072,
                "loaded_context_length": 6000,
            }
        return None


class Vllm(Make):
    def __init__(self):
        super().__init__()
        self.models = [{"id": "Qwen/Qwen3-4B", "owned_by": "vllm", "max_model_len": 32768}]

    def refusal(self, request):
        if request.get("reasoning_effort") == "none":
            fault = {"loc": ("body", "reasoning_effort"), "msg": "Input should be 'low', 'medium' or 'high'"}
            return 400, {"object": "error", "message": str([fault]), "type": "BadRequestError", "code": 400}
        return None


class OpenAI(Make):
    """A reasoning model, whose thoughts count against the limit."""

    def refusal(self, request):
        complaints = {
            "chat_template_kwargs": "Unknown parameter: 'chat_template_kwargs'.",
            "max_tokens": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
            "temperature": "Unsupported value: 'temperature' does not support 0 with this model.",
        }
        found = [words for name, words in complaints.items() if name in request]
        if request.get("reasoning_effort") == "none":
            found.append("Unsupported value: 'reasoning_effort' does not support 'none' with this model.")
        return (400, {"error": {"message": found[0], "type": "invalid_request_error"}}) if found else None

    def thinks(self, request):
        return True


class Mistral(Make):
    def __init__(self):
        super().__init__()
        self.models = [{"id": "magistral", "max_context_length": 40960, "capabilities": {"vision": True}}]

    def refusal(self, request):
        faults = [
            {"type": "extra_forbidden", "loc": ["body", name], "msg": "Extra inputs are not permitted"}
            for name in ("stream_options", "chat_template_kwargs", "reasoning_effort")
            if name in request
        ]
        return (422, {"object": "error", "message": {"detail": faults}}) if faults else None


class Gemini(Make):
    def __init__(self):
        super().__init__()
        self.models = [{"id": "models/gemini-flash", "owned_by": "google"}]

    def page(self, exchange):
        has_key = exchange.headers["x-goog-api-key"] == "sesame" and "Authorization" not in exchange.headers
        return (
            {"inputTokenLimit": 200000}
            if has_key and exchange.path == "/v1beta/models/gemini-flash"
            else None
        )

    def refusal(self, request):
        if "chat_template_kwargs" in request:
            words = 'Invalid JSON payload received. Unknown name "chat_template_kwargs": Cannot find field.'
            return 400, [{"error": {"code": 400, "message": words, "status": "INVALID_ARGUMENT"}}]
        return None
