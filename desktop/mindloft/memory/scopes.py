"""Who may see a memory, a document or a table."""

SHARED = ""


def of_agent(agent_id: str) -> str:
    return f"agent:{agent_id}"


def of_chat(chat_id: str) -> str:
    return f"chat:{chat_id}"


def seen_by(agent_id: str, chat_id: str) -> list[str]:
    return [SHARED, of_agent(agent_id), of_chat(chat_id)]
