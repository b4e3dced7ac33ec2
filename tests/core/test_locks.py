import subprocess
import sys

from mindloft.core.locks import FileLock

HOLDER = (
    "import sys, pathlib; from mindloft.core.locks import FileLock;"
    "print(FileLock(pathlib.Path(sys.argv[1])).acquire(), flush=True); input()"
)


def test_one_holds_a_lock_until_it_lets_go(tmp_path):
    first, second = FileLock(tmp_path / "lock"), FileLock(tmp_path / "lock")
    assert (first.acquire(), first.acquire(), second.acquire()) == (True, True, False)
    first.release()
    first.release()
    assert second.acquire()
    second.release()


def test_a_killed_process_leaves_no_lock(tmp_path):
    lock, pipe = FileLock(tmp_path / "lock"), subprocess.PIPE
    with subprocess.Popen(
        [sys.executable, "-c", HOLDER, tmp_path / "lock"], stdin=pipe, stdout=pipe
    ) as holder:
        assert holder.stdout.readline().strip() == b"True"
        assert not lock.acquire()
        holder.kill()
    assert lock.acquire()
    lock.release()
