"""The workspace keeps only ids. What is said in it belongs to the chats."""

from mindloft.store.holders import Eraser, Table

ERASER = Eraser([Table("helpers", wordless="chat_id agent_id own_chat_id")])
