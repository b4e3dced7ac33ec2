"""Reading a file's bytes in this process, as the reader worker would."""

import io
import zipfile
from pathlib import Path
from types import SimpleNamespace

from mindloft.memory.readers import worker

FILES = Path(__file__).parents[1] / "memory" / "files"


def read(name, data, password=""):
    return worker.read(data, name, SimpleNamespace(emit=lambda _: None), password)


def read_sample(name):
    return read(name, (FILES / name).read_bytes())


def lines_of(parsed):
    return [line for page in parsed.pages for line in page.splitlines() if line]


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(output := io.BytesIO(), "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return output.getvalue()


def members_of(sample):
    with zipfile.ZipFile(FILES / sample) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
