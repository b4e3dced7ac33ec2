import pytest

from mindloft.specialists.sandbox import limits
from mindloft.specialists.sandbox.bubblewrap import bubblewrap_works, run_in_bubblewrap
from mindloft.specialists.sandbox.monty import run_in_monty


@pytest.fixture
async def full_python():
    if not await bubblewrap_works():
        pytest.skip("bubblewrap is missing, or this system forbids its namespaces")
    return run_in_bubblewrap


@pytest.fixture(params=["monty", "bubblewrap"])
async def sandbox(request):
    if request.param == "bubblewrap" and not await bubblewrap_works():
        pytest.skip("bubblewrap is missing, or this system forbids its namespaces")
    return run_in_monty if request.param == "monty" else run_in_bubblewrap


async def test_output_the_last_value_and_errors_come_back(sandbox):
    assert (await sandbox("print('é')\n6 * 7", 10)).text == "é\n42"
    outcome = await sandbox("print('before')\nx = 1 / 0", 10)
    assert outcome.output == "before\n"
    assert "line 2" in outcome.error
    assert "ZeroDivisionError" in outcome.error
    assert "SyntaxError" in (await sandbox("def (", 10)).error


@pytest.mark.slow
async def test_limits(sandbox):
    assert (await sandbox("while True: pass", 0.5)).error == limits.OUT_OF_TIME
    assert "MemoryError" in (await sandbox("x = 'a' * 2_000_000_000", 10)).error
    flood = await sandbox("while True: print('a' * 999)", 10)
    assert flood.error == limits.TOO_MUCH_OUTPUT
    assert len(flood.output) <= limits.OUTPUT_CHARACTERS


async def test_no_files_network_or_environment(sandbox, service, tmp_path, monkeypatch):
    monkeypatch.setenv("TEST_SECRET", "hunter2")
    (tmp_path / "private.txt").write_text("hunter2")
    port = service.url.rpartition(":")[2]
    for code in (
        f"print(open({str(tmp_path / 'private.txt')!r}).read())",
        f"open({str(tmp_path / 'new.txt')!r}, 'w').write('x')",
        f"import socket\nsocket.create_connection(('127.0.0.1', {port}), 2).sendall(b'GET / HTTP/1.0\\n\\n')",
        "import os\nprint(os.environ['TEST_SECRET'])",
    ):
        outcome = await sandbox(code, 10)
        assert outcome.error
        assert "hunter2" not in outcome.text
    assert not service.received
    assert not (tmp_path / "new.txt").exists()


async def test_full_python_has_its_standard_library_and_a_limit_on_processes(full_python):
    assert (
        await full_python("import heapq, decimal\nheapq.nsmallest(1, (n for n in [3, 1]))", 10)
    ).text == "[1]"
    many = "import os, time\nfor _ in range(30):\n    if not os.fork(): break\ntime.sleep(20)"
    assert "processes" in (await full_python(many, 10)).error
