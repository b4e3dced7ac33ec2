"""Every command that works on a data folder."""

from mindloft.cli.commands import ask, chats, models

COMMANDS = {command.name: command for module in (ask, chats, models) for command in module.COMMANDS}
GROUPS = {"chats": "read, search, import, export and delete chats", "models": "add, choose and remove models"}
