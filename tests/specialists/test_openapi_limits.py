import pytest

from mindloft.core.errors import InputError
from mindloft.specialists.added.openapi_files import load_document

MERGES = "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(40))


@pytest.mark.parametrize("text", [MERGES, "a: " + "[" * 50_000], ids=["merges", "brackets"])
def test_yaml_is_measured_before_it_is_built(text):
    with pytest.raises(InputError, match=r"nested too deeply|maximum nesting depth"):
        load_document(f"openapi: 3.0.0\n{text}".encode(), "api.yaml")
