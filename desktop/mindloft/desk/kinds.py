"""What kind a file is, when it is from, and where it stands among others."""

import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path, PurePath

from mindloft.core.clock import local_time

KINDS = {
    "Pictures": "jpg jpeg png gif webp bmp tif tiff heic heif svg avif raw cr2 cr3 nef arw dng psd",
    "Videos": "mp4 mov mkv webm avi m4v wmv mpg mpeg 3gp",
    "Audio": "mp3 wav flac ogg m4a aac wma opus aiff",
    "PDFs": "pdf",
    "Documents": "docx doc odt rtf pages txt md tex",
    "Spreadsheets": "xlsx xlsm xls ods csv tsv numbers",
    "Presentations": "pptx ppt odp key",
    "Books": "epub mobi azw3",
    "Archives": "zip rar 7z tar gz tgz bz2 xz",
    "Installers": "exe msi dmg pkg deb rpm appimage apk iso",
}
_BY_ENDING = {f".{ending}": kind for kind, endings in KINDS.items() for ending in endings.split()}
_WITH_EXIF = (".jpg", ".jpeg", ".tif", ".tiff")
_EXIF, _TAKEN = 0x8769, 0x9003


def kind_of(path: PurePath) -> str:
    return _BY_ENDING.get(path.suffix.lower(), "Other")


def moment_of(path: Path) -> datetime:
    """When a photo was taken, or else when the file was last saved."""
    if path.suffix.lower() in _WITH_EXIF:
        from PIL import Image

        with suppress(OSError, ValueError, Image.DecompressionBombError), Image.open(path) as picture:
            return datetime.strptime(str(picture.getexif().get_ifd(_EXIF).get(_TAKEN)), "%Y:%m:%d %H:%M:%S")
    return local_time(path.stat().st_mtime)


def by_name(path: Path) -> str:
    """A key under which 2 comes before 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path).casefold())
