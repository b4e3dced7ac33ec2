"""A small file that would unfold into gigabytes is refused first."""

import io
import zipfile

import docx
import pytest

from tests.support.caps import cli_with_peak

MOST_BYTES = 500_000_000


@pytest.mark.slow
def test_a_docx_that_unpacks_to_200_mb_is_refused(tmp_path):
    docx.Document().save(blank := io.BytesIO())
    path = tmp_path / "report.docx"
    with zipfile.ZipFile(blank) as source, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            head, body, tail = source.read(name).partition(b"<w:body>")
            with target.open(name, "w") as member:
                member.write(head + body)
                for _ in range(200 if body else 0):
                    member.write(b"<w:p><w:r><w:t>%s</w:t></w:r></w:p>" % (b"a" * 967) * 1000)
                member.write(tail)
    done, peak = cli_with_peak("docs", "add", path)
    assert peak < MOST_BYTES
    assert "report.docx cannot be read" in done.stderr
    assert "limit" in done.stderr


@pytest.mark.parametrize("text", ["[" * 20_000 + "]" * 20_000, '{"a":' * 30_000], ids=["lists", "objects"])
def test_an_export_of_nested_brackets_is_refused(tmp_path, text):
    (path := tmp_path / "conversations.json").write_text(text)
    done, peak = cli_with_peak("chats", "import", path)
    assert peak < MOST_BYTES
    assert "nested more than 200 deep" in done.stderr
