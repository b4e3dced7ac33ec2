"""A real Radicale on loopback, behind a relay that can drop connections, and another device that uses it."""

import socket
import socketserver
import subprocess
import sys
import threading
import uuid
from contextlib import contextmanager, suppress

import httpx2

from tests.support.helpers import wait_for

PASSWORD = "correct horse"


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def radicale(folder):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        port = held.getsockname()[1]
    (folder / "users").write_text(f"ada:{PASSWORD}\n")
    (folder / "config").write_text(
        f"[server]\nhosts = 127.0.0.1:{port}\n"
        f"[auth]\ntype = htpasswd\nhtpasswd_filename = {folder / 'users'}\n"
        "htpasswd_encryption = plain\ndelay = 0\n"
        f"[storage]\nfilesystem_folder = {folder / 'collections'}\n[logging]\nlevel = error\n"
    )
    process = subprocess.Popen([sys.executable, "-m", "radicale", "--config", str(folder / "config")])
    try:
        wait_for(lambda: _is_listening(port))
        yield port
    finally:
        process.terminate()
        process.wait()


class _Relaying(socketserver.StreamRequestHandler):
    def handle(self):
        relay, head = self.server, b""
        while not head.endswith(b"\r\n\r\n") and (line := self.rfile.readline()):
            head += line
        length = [
            int(line[15:]) for line in head.lower().split(b"\r\n") if line.startswith(b"content-length:")
        ]
        request, method = head + self.rfile.read(sum(length)), head.partition(b" ")[0].decode()
        relay.methods.append(method)
        if relay.is_down:
            return
        with socket.create_connection(("127.0.0.1", relay.port)) as upstream, suppress(ConnectionError):
            upstream.sendall(request)
            answer = upstream.makefile("rb").read()
            if method != relay.loses_answers_to:
                self.wfile.write(answer)


@contextmanager
def relayed(port):
    """``is_down`` drops every request, and ``loses_answers_to`` lets one method through and no answer."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Relaying) as relay:
        relay.port, relay.is_down, relay.loses_answers_to, relay.methods = port, False, "", []
        relay.url = f"http://127.0.0.1:{relay.server_address[1]}"
        threading.Thread(target=relay.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield relay
        finally:
            relay.shutdown()


class Phone:
    """It has made a calendar of its own on the server, and reaches that without the relay."""

    def __init__(self, port):
        self.path = f"/ada/{uuid.uuid4().hex}/"
        self._client = httpx2.Client(
            base_url=f"http://127.0.0.1:{port}", auth=("ada", PASSWORD), trust_env=False
        )
        self._client.request("MKCALENDAR", self.path).raise_for_status()

    def put(self, uid, *lines):
        event = ["BEGIN:VEVENT", f"UID:{uid}", "DTSTAMP:20270101T000000Z", *lines, "END:VEVENT"]
        text = "\r\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:phone", *event, "END:VCALENDAR", ""])
        self._client.put(f"{self.path}{uid}.ics", content=text.encode()).raise_for_status()

    def delete(self, uid):
        self._client.delete(f"{self.path}{uid}.ics").raise_for_status()

    def sees(self):
        return self._client.get(self.path).text.replace("\r\n ", "")

    def close(self):
        self._client.close()
