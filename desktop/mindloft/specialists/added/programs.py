"""Finding a command. An app started from the desktop gets a shorter PATH than a terminal does."""

import os
import re
import shlex
import sys
from pathlib import Path
from shutil import which

from mindloft.core.errors import ToolError

_IN_HOME = (
    *(".local/bin", "bin", ".cargo/bin", "go/bin", ".bun/bin", ".deno/bin", ".volta/bin", ".npm-global/bin"),
    *(".nvm/versions/node/*/bin", ".local/share/fnm/aliases/default/bin", ".local/share/pnpm", ".asdf/shims"),
    *(".local/share/mise/shims", ".pyenv/shims", "AppData/Roaming/npm"),
)
_ELSEWHERE = (
    "/usr/local/bin",
    "/opt/homebrew/bin",
    "/home/linuxbrew/.linuxbrew/bin",
    "/snap/bin",
    "/usr/bin",
    "/bin",
)


def search_path() -> str:
    own = [str(each) for pattern in _IN_HOME for each in sorted(Path.home().glob(pattern), reverse=True)]
    return os.pathsep.join(dict.fromkeys([*os.get_exec_path(), *own, *_ELSEWHERE]))


def _keeping_backslashes(line: str) -> str:
    """Within single quotes they are kept anyway."""
    return re.sub(r"""('[^']*')|"[^"]*"|\\""", lambda found: found[1] or found[0].replace("\\", "\\\\"), line)


def split_command(line: str) -> list[str]:
    """Its words, the first of them the program's full path. No shell is involved."""
    try:
        words = shlex.split(_keeping_backslashes(line) if sys.platform == "win32" else line)
    except ValueError:
        raise ToolError("The command has a quotation mark that is never closed.") from None
    words = list(map(os.path.expanduser, words))
    if not words:
        raise ToolError("Give the server's command or its address.")
    if not (program := which(words[0], path=search_path())):
        raise ToolError(f"The command “{words[0]}” was not found. Install it, or give its full path.")
    return [program, *words[1:]]
