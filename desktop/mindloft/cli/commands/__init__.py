"""Every command that works on a data folder."""

from mindloft.cli.command import Command
from mindloft.cli.commands import ask, chats, docs, memory, models, records

COMMANDS: dict[str, Command] = {
    command.name: command
    for module in (ask, chats, docs, memory, models, records)
    for command in module.COMMANDS
}
GROUPS = {
    "docs": "add, search and remove documents",
    "memory": "add, search and forget memories",
    "records": "keep tables of your own, such as contacts",
    "chats": "read, search, import, export and delete chats",
    "models": "add, choose and remove models",
}
