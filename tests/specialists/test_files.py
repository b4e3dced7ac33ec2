import os
import threading

import pytest
from dulwich import porcelain
from dulwich.server import DictBackend
from dulwich.web import make_server, make_wsgi_chain

from tests.support.helpers import call, refusal, refused_call, run, until, write_pdf
from tests.support.repositories import serving_repository


async def test_nothing_is_reachable_until_a_folder_is_granted(mind, tmp_path):
    (tmp_path / "a.txt").write_text("one")
    assert "No folder has been granted" in await refused_call(mind, "read_file", path=str(tmp_path / "a.txt"))
    assert (
        await run(mind, "tools call", name="read_file", arguments='{"path": "a.txt"}', folder=str(tmp_path))
    )["result"] == "one"
    assert "JSON object" in await refusal(mind, "tools call", name="read_file", arguments="[1]")
    assert "Did you mean read_file?" in await refusal(mind, "tools call", name="read_files")


async def test_list_read_and_search(mind, granted):
    (granted / "deep").mkdir()
    (granted / "deep" / "Kunden.csv").write_bytes("Müller;Köln\r\n".encode("cp1252"))
    (granted / ".env").write_text("Köln")
    (granted / "blob.bin").write_bytes(bytes(range(256)))
    write_pdf(granted / "lease.pdf", ["The lease ends in March."])
    assert (await call(mind, "list_files"))["result"].split() == ["blob.bin", "deep", "lease.pdf"]
    assert (await call(mind, "read_file", path="kunden.csv"))["result"] == "Müller;Köln\n"
    assert "ends in March" in (await call(mind, "read_file", path="Work/lease.pdf"))["result"]
    assert (await call(mind, "search_files", text="koln"))["data"] == [
        {"path": "deep/Kunden.csv", "line": 1, "text": "Müller;Köln"}
    ]
    assert "not text" in await refused_call(mind, "read_file", path="blob.bin")
    os.mkfifo(granted / "pipe")
    assert "not an ordinary file" in await refused_call(mind, "read_file", path="pipe")


@pytest.mark.parametrize(
    "path",
    [
        "../secret.txt",
        "Work/../../secret.txt",
        "link.txt",
        "out/secret.txt",
        "{root}/secret.txt",
        "../Workshop/new.txt",
        "dangling.txt",
    ],
)
async def test_no_path_leaves_the_folder(mind, granted, path):
    secret = granted.parent / "secret.txt"
    secret.write_text("private")
    (granted / "link.txt").symlink_to(secret)
    (granted / "dangling.txt").symlink_to(granted.parent / "new.txt")
    (granted / "out").symlink_to(granted.parent)
    path = path.format(root=granted.parent)
    for tool, more in (
        ("read_file", {}),
        ("delete_file", {}),
        ("write_file", {"content": "x"}),
        ("append_file", {"content": "x"}),
    ):
        assert "outside the granted" in await refused_call(mind, tool, path=path, **more)
    assert secret.read_text() == "private"
    assert (await call(mind, "search_files", text="private"))["data"] == []


async def test_our_own_data_is_out_of_bounds_within_a_granted_folder(mind, folders):
    await run(mind, "tools folder", path=str(folders.home.parent))
    assert "outside" in await refused_call(mind, "delete_file", path=str(folders.database))


async def test_every_change_can_be_undone_in_turn(mind, granted):
    file, original = granted / "notes.txt", "Köln\r\nBonn".encode("utf-16")
    file.write_bytes(original)
    file.chmod(0o640)
    await call(mind, "append_file", path="notes.txt", content="Graz")
    assert file.read_bytes().decode("utf-16") == "Köln\r\nBonn\r\nGraz\r\n"
    assert (
        "-Bonn\n-Graz\n+Wien"
        in (await call(mind, "write_file", path="notes.txt", content="Köln\nWien"))["widgets"][1]["diff"]
    )
    await call(mind, "delete_file", path="notes.txt")
    assert not file.exists()
    for _ in range(3):
        await call(mind, "undo_file_change")
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (original, 0o640)
    assert "no such change" in await refused_call(mind, "undo_file_change")


async def test_undo_never_loses_a_later_edit(mind, granted):
    await call(mind, "write_file", path="new/a.txt", content="mine")
    (granted / "new" / "a.txt").write_text("edited by hand")
    assert "changed again" in await refused_call(mind, "undo_file_change")
    assert (granted / "new" / "a.txt").read_text() == "edited by hand"


async def test_opening_hands_a_document_to_the_desktop_but_never_a_script(
    mind, granted, tmp_path, monkeypatch
):
    opener = tmp_path / "xdg-open"
    opener.write_text(f'#!/bin/sh\necho "$1" > "{tmp_path}/opened"\n')
    opener.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    for name in ("a.txt", "run.desktop"):
        (granted / name).write_text("")
    assert "might run it" in await refused_call(mind, "open_file", path="run.desktop")
    await call(mind, "open_file", path="a.txt")
    await until((tmp_path / "opened").exists)
    assert (tmp_path / "opened").read_text().strip() == str(granted / "a.txt")


async def test_cloning(mind, granted, tmp_path):
    repository = porcelain.init(str(tmp_path / "origin"))
    (tmp_path / "origin" / "README").write_text("hello")
    porcelain.add(repository, [str(tmp_path / "origin" / "README")])
    porcelain.commit(repository, b"Start", author=b"T <t@t>", committer=b"T <t@t>")
    server = make_server("127.0.0.1", 0, make_wsgi_chain(DictBackend({"/demo.git": repository})))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    try:
        await call(mind, "clone_repository", url=f"{url}/demo.git")
        assert "already exists" in await refused_call(mind, "clone_repository", url=f"{url}/demo.git")
        assert "No public Git" in await refused_call(mind, "clone_repository", url=f"{url}/absent.git")
        assert "not a web address" in await refused_call(
            mind, "clone_repository", url=f"file://{tmp_path}/origin"
        )
    finally:
        server.shutdown()
        server.server_close()
    assert (granted / "demo" / "README").read_text() == "hello"
    assert [each.name for each in granted.iterdir()] == ["demo"]


@pytest.mark.slow
async def test_cloning_from_a_branchs_page_names_the_files_that_are_only_pointers(mind, granted, tmp_path):
    origin = tmp_path / "origin"
    with serving_repository(origin, "/me/demo") as url:
        (origin / "model.bin").write_text(
            "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"
        )
        porcelain.branch_create(str(origin), "main-line")
        porcelain.branch_create(str(origin), "new/weights")
        porcelain.checkout(str(origin), "new/weights")
        porcelain.add(str(origin), [str(origin / "model.bin")])
        porcelain.commit(str(origin), b"More", author=b"T <t@t>", committer=b"T <t@t>")
        cloned = await call(mind, "clone_repository", url=f"{url}/tree/new/weights/docs")
        await call(mind, "clone_repository", url=f"{url}/-/tree/main-line", folder="older")
        assert "no branch" in await refused_call(mind, "clone_repository", url=f"{url}/tree/x", folder="x")
    assert "only pointers: model.bin" in cloned["result"]
    assert (granted / "demo" / "model.bin").exists()
    assert sorted(path.name for path in (granted / "older").iterdir()) == [".git", "README"]
