"""Taking passwords and keys out of a web address or a command line, so that neither is stored with them."""

import re
from collections.abc import Mapping
from urllib.parse import unquote

Keys = dict[str, str]

LOGIN = "login"
"""Stands for ``user:password`` where a parameter's name would."""
_NAME = r"[\w.-]{0,40}(?:key|token|secret|password|passwd|pwd)|auth|authorization|appid|sig|signature"
_ADDRESS = re.compile(
    r"(?P<scheme>https?://)(?:(?P<login>[^/?#]*)@)?(?P<host>[^/?#@]*)(?P<path>[^?#]*)"
    r"(?:\?(?P<query>[^#]*))?(?P<fragment>#.*)?",
    re.IGNORECASE | re.DOTALL,
)
_PARAMETER = re.compile(rf"(?P<name>{_NAME})=(?P<value>[^{{}}]+)", re.IGNORECASE)
_IN_TEXT = re.compile(r"""https?://[^\s"\\<>]+""", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"<key\d+>")
_IN_COMMAND = re.compile(
    r"(?P<before>://[^\s/:@]*:(?=[^\s/]+@)"
    rf"|(?<![\w.-])(?:--(?:{_NAME})\s+|(?:{_NAME})(?:=|[\"']?:\s*))(?:(?:Bearer|Basic)\s+)?+)"
    r"""(?P<value>(?<=:)[^\s/<]+(?=@)|"[^"<][^"]*"|'[^'<][^']*'|[^\s"'<&-][^\s"'&]*)""",
    re.IGNORECASE,
)


def split_address(url: str) -> tuple[str, Keys]:
    """The address without its login, or any parameter that is named as keys are, and those by name.

    Each name ends with ``@`` and the host, since a key is sent to no other. Inputs in braces stay.
    """
    if not (parts := _ADDRESS.fullmatch(url.strip())):
        return url, {}
    host, keys, kept = parts["host"].lower(), {}, []
    if login := parts["login"]:
        keys[f"{LOGIN}@{host}"] = unquote(login if ":" in login else f"{login}:")
    for pair in (parts["query"] or "").split("&"):
        if key := _PARAMETER.fullmatch(pair):
            keys[f"{key['name']}@{host}"] = key["value"]
        elif pair:
            kept.append(pair)
    if not keys:
        return url, {}
    query = f"?{'&'.join(kept)}" if kept else ""
    return f"{parts['scheme']}{parts['host']}{parts['path']}{query}{parts['fragment'] or ''}", keys


def without_address_keys(text: str) -> str:
    """Every web address in a text, bare of its keys."""
    return _IN_TEXT.sub(lambda match: split_address(match[0])[0], text)


def keys_for(url: str, keys: Mapping[str, str]) -> Keys:
    """Those that came from this address's host, by parameter or as ``LOGIN``."""
    if not (parts := _ADDRESS.fullmatch(url)):
        return {}
    ending = f"@{parts['host'].lower()}"
    return {name.removesuffix(ending): key for name, key in keys.items() if name.endswith(ending)}


def split_command_line(line: str) -> tuple[str, Keys]:
    """The line with ``<key1>`` and so on for passwords in addresses, and values named as keys are."""
    keys: Keys = {}

    def hide(match: re.Match[str]) -> str:
        name = f"<key{len(keys) + 1}>"
        keys[name] = match["value"]
        return match["before"] + name

    return _IN_COMMAND.sub(hide, line), keys


def join_command_line(line: str, keys: Mapping[str, str]) -> str:
    """Raises KeyError if one of its keys is missing."""
    return _PLACEHOLDER.sub(lambda match: keys[match[0]], line)


def is_placeholder(name: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(name))
