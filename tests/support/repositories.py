"""A Git repository, served on loopback."""

import threading
from contextlib import contextmanager
from wsgiref.simple_server import make_server

from dulwich import porcelain
from dulwich.server import DictBackend
from dulwich.web import make_wsgi_chain


@contextmanager
def serving_repository(folder, place="/demo.git"):
    """Gives its address. It holds one file, README."""
    repository = porcelain.init(str(folder))
    (folder / "README").write_text("hello")
    porcelain.add(repository, [str(folder / "README")])
    porcelain.commit(repository, b"Start", author=b"T <t@t>", committer=b"T <t@t>")
    server = make_server("127.0.0.1", 0, make_wsgi_chain(DictBackend({place: repository})))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}{place}"
    finally:
        server.shutdown()
        server.server_close()
