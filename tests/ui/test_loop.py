import subprocess
import sys

PROGRAM = """
import gc, sys, types, weakref
from mindloft.ui.kit.loop import collect_if_due

class Ring:
    def __init__(self):
        self.me = self

gc.disable()
collect_if_due()
frozen = gc.get_freeze_count()
rings = [weakref.ref(Ring()) for _ in range(20_000)]
collect_if_due()
print(frozen > 0, any(each() for each in rings), gc.get_freeze_count() > frozen)
sys.modules.update({f"made_{n}": types.ModuleType(f"made_{n}") for n in range(100)})
collect_if_due()
print(gc.get_freeze_count() > frozen)
"""


def test_garbage_is_collected_and_only_imports_bring_a_freeze():
    printed = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, check=True)
    assert printed.stdout.split() == ["True", "False", "False", "True"]
