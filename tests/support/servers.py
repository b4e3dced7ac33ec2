"""A model hub and a scripted OpenAI-compatible server, both on loopback."""

import hashlib
import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, parse_qsl, unquote, urlsplit

from mindloft.foundation import probing
from mindloft.foundation.profiles import Profile


class Exchange(BaseHTTPRequestHandler):
    def do_GET(self):
        with suppress(ConnectionError):
            self.server.app.handle(self)

    do_POST = do_PUT = do_PATCH = do_DELETE = do_HEAD = do_OPTIONS = do_TRACE = do_GET

    def begin(self, status=200, headers=None):
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, str(value))
        self.end_headers()

    def send_json(self, value, status=200, headers=None):
        body = json.dumps(value).encode()
        self.begin(
            status, {"Content-Type": "application/json", "Content-Length": len(body), **(headers or {})}
        )
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(app):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Exchange)
    server.app = app
    app.url = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield app
    finally:
        app.gate.set()
        server.shutdown()
        server.server_close()


class FakeHub:
    """``faults`` holds one of drop, flip, hold, error or whole for each of the next downloads."""

    def __init__(self):
        self.repos = {}
        self.faults = []
        self.busy = []
        """A status and headers for each of the next listings."""
        self.starts = []
        self.gate = threading.Event()

    def handle(self, exchange):
        path = unquote(exchange.path).partition("?")[0].strip("/")
        repo = "/".join(path.removeprefix("api/models/").split("/")[:2])
        if path == "api/models":
            words = parse_qs(urlsplit(exchange.path).query)["search"][0].lower()
            exchange.send_json([{"id": name, "downloads": 7} for name in self.repos if words in name.lower()])
        elif repo not in self.repos:
            exchange.send_json({"error": "no"}, 403)
        elif path.startswith("api/") and self.busy:
            exchange.send_json({}, *self.busy.pop(0))
        elif path.startswith("api/"):
            exchange.send_json([self._describe(name, data) for name, data in self.repos[repo].items()])
        else:
            self._send_file(exchange, self.repos[repo][path.partition("/resolve/main/")[2]])

    def _describe(self, name, data):
        entry = {"type": "file", "path": name, "size": len(data)}
        if name.endswith((".json", ".txt")):
            return entry | {"oid": hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()}
        return entry | {"lfs": {"oid": hashlib.sha256(data).hexdigest()}}

    def _send_file(self, exchange, data):
        fault = self.faults.pop(0) if self.faults else None
        start = int(exchange.headers.get("Range", "bytes=0-")[6:-1])
        self.starts.append(start)
        if fault == "error":
            exchange.send_json({}, 503)
            return
        start = 0 if fault == "whole" else start
        body = data[start:]
        if fault == "flip":
            body = body[:-1] + bytes([body[-1] ^ 1])
        exchange.begin(206 if start else 200, {"Content-Length": len(body)})
        exchange.wfile.write(body[: len(body) // 2])
        if fault == "hold":
            self.gate.wait(60)
        if fault != "drop":
            exchange.wfile.write(body[len(body) // 2 :])


@dataclass
class Received:
    method: str
    path: str
    query: list
    headers: object
    body: bytes


class Service:
    """Records what it is sent. ``pages`` maps a path to JSON, to HTML, or to a function
    given the exchange.
    """

    def __init__(self):
        self.pages = {}
        self.received = []
        self.gate = threading.Event()

    @property
    def host(self):
        return self.url.removeprefix("http://")

    def handle(self, exchange):
        path, _, query = exchange.path.partition("?")
        body = exchange.rfile.read(int(exchange.headers.get("Content-Length", 0)))
        self.received.append(Received(exchange.command, path, parse_qsl(query), exchange.headers, body))
        page = self.pages.get(path, {"ok": True})
        if callable(page):
            page(exchange)
        elif isinstance(page, str):
            exchange.begin(200, {"Content-Type": "text/html; charset=utf-8"})
            exchange.wfile.write(page.encode())
        else:
            exchange.send_json(page)


def calling(name, arguments):
    """A scripted reply that calls a tool, with its arguments cut in two as servers send them."""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    pieces = ({"name": name, "arguments": text[:3]}, {"arguments": text[3:]})
    return [{"choices": [{"delta": {"tool_calls": [{"index": 0, "function": each}]}}]} for each in pieces]


HOLD = object()
"""In a scripted reply: wait here until the gate opens."""
BREAK = object()
"""In a scripted reply: close the connection."""


class FakeOpenAI:
    """Each entry of ``script`` is a reply's text, a list of its pieces, or a function given the exchange.

    The probe's requests are kept apart, in ``probes``, and are answered from ``probe_script``.
    """

    def __init__(self):
        self.probe_script = []
        self.probes = []
        self.script = []
        self.default = lambda request: "I see."
        self.when_pressed = ""
        """Its choice, when it has named no option and is asked again."""
        self.requests = []
        self.models = [{"id": "scripted"}]
        self.key = None
        self.gate = threading.Event()

    def handle(self, exchange):
        if self.key and exchange.headers.get("Authorization") != f"Bearer {self.key}":
            exchange.send_json(
                {"error": {"message": f"bad key {exchange.headers.get('Authorization')}"}}, 401
            )
        elif exchange.path == "/v1/models":
            exchange.send_json({"data": self.models})
        elif exchange.path != "/v1/chat/completions":
            exchange.send_json({"error": "no such page"}, 404)
        else:
            request = json.loads(exchange.rfile.read(int(exchange.headers["Content-Length"])))
            reply = self._reply_to(request)
            if callable(reply):
                reply(exchange)
            else:
                self._stream(exchange, [reply] if isinstance(reply, str) else reply)

    def _reply_to(self, request):
        if request["messages"][0]["content"] == probing.INSTRUCTIONS:
            self.probes.append(request)
            return self.probe_script.pop(0) if self.probe_script else "I see."
        self.requests.append(request)
        if self.when_pressed and str(request["messages"][-1]["content"]).startswith(
            Profile().prompt("choose")
        ):
            return self.when_pressed
        return self.script.pop(0) if self.script else self.default(request)

    def _stream(self, exchange, pieces):
        exchange.begin(200, {"Content-Type": "text/event-stream"})
        for piece in [*pieces, {"choices": [{"delta": {}, "finish_reason": "stop"}]}]:
            if piece is BREAK:
                return
            if piece is HOLD:
                self.gate.wait(60)
                continue
            chunk = {"choices": [{"delta": {"content": piece}}]} if isinstance(piece, str) else piece
            exchange.wfile.write(
                b"data: " + (chunk if isinstance(chunk, bytes) else json.dumps(chunk).encode()) + b"\n\n"
            )
        exchange.wfile.write(b"data: [DONE]\n\n")

    def sent(self, index=-1):
        return [(message["role"], message["content"]) for message in self.requests[index]["messages"]]
