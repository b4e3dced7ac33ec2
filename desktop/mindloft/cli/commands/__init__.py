"""Every command that works on a data folder."""

from mindloft.cli.command import Command
from mindloft.cli.commands import (
    agents,
    ask,
    chats,
    chess,
    docs,
    goals,
    inbox,
    learning,
    memory,
    models,
    records,
    serve,
    speech,
    teams,
    tools,
    training,
    upkeep,
    workflows,
)

COMMANDS: dict[str, Command] = {
    command.name: command
    for module in (
        ask,
        agents,
        goals,
        workflows,
        learning,
        training,
        teams,
        inbox,
        chess,
        chats,
        docs,
        memory,
        models,
        records,
        tools,
        serve,
        speech,
        upkeep,
    )
    for command in module.COMMANDS
}
GROUPS = {
    "chess": "explain moves, and read and review games",
    "agents": "list, import, export and remove agents",
    "inbox": "see what triggers did, and what is coming up",
    "goals": "list, resume and stop goals",
    "workflows": "add, run and remove workflows",
    "learn": "rate replies, improve prompts and reflect",
    "train": "train a LoRA adapter for an agent",
    "team": "run a pair, a hierarchy or a society",
    "world": "run the experiments in the voxel world",
    "docs": "add, search and remove documents",
    "memory": "add, search and forget memories",
    "records": "keep tables of your own, such as contacts",
    "tools": "add, call and permit tools",
    "chats": "read, search, import, export and delete chats",
    "models": "add, choose and remove models",
    "backup": "back up and restore everything",
    "data": "see and move the data folder",
    "offline": "get ready for offline use, forbid the network, and see the connections made",
}
