"""The schema, as an append-only list. A database's ``user_version`` counts the entries applied to it.

Never edit an entry that has been released: add another.
"""

MIGRATIONS: tuple[str, ...] = (
    """
    CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE agents (
        id TEXT PRIMARY KEY,
        name TEXT NOT NULL UNIQUE COLLATE NOCASE,
        persona TEXT NOT NULL,
        created_at REAL NOT NULL
    );
    CREATE TABLE chats (
        id TEXT PRIMARY KEY,
        title TEXT NOT NULL,
        agent_id TEXT NOT NULL REFERENCES agents,
        created_at REAL NOT NULL,
        updated_at REAL NOT NULL,
        leaf_id TEXT,
        named INTEGER NOT NULL DEFAULT 0,
        pinned INTEGER NOT NULL DEFAULT 0
    );
    CREATE INDEX chats_by_title ON chats (title);
    CREATE TABLE messages (
        number INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        chat_id TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
        parent_id TEXT REFERENCES messages (id) DEFERRABLE INITIALLY DEFERRED,
        agent_id TEXT NOT NULL REFERENCES agents,
        role TEXT NOT NULL,
        text TEXT NOT NULL,
        created_at REAL NOT NULL,
        status TEXT NOT NULL,
        reasoning TEXT NOT NULL,
        model TEXT NOT NULL,
        error TEXT NOT NULL,
        notices TEXT NOT NULL
    );
    CREATE INDEX messages_by_chat ON messages (chat_id, parent_id);
    CREATE INDEX messages_by_parent ON messages (parent_id);
    CREATE INDEX messages_being_written ON messages (status) WHERE status = 'writing';
    CREATE TABLE segments (
        id INTEGER PRIMARY KEY,
        chat_id TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
        digest BLOB NOT NULL,
        source TEXT NOT NULL,
        text TEXT NOT NULL,
        UNIQUE (chat_id, digest)
    );
    CREATE INDEX segments_by_source ON segments (source);
    CREATE TABLE message_segments (
        message_id TEXT NOT NULL REFERENCES messages (id) ON DELETE CASCADE,
        position INTEGER NOT NULL,
        section TEXT NOT NULL,
        segment_id INTEGER NOT NULL,
        PRIMARY KEY (message_id, position)
    );
    CREATE TABLE traces (
        message_id TEXT PRIMARY KEY REFERENCES messages (id) ON DELETE CASCADE,
        body TEXT NOT NULL
    );
    CREATE TABLE summaries (
        message_id TEXT PRIMARY KEY REFERENCES messages (id) ON DELETE CASCADE,
        text TEXT NOT NULL
    );
    """,
    """
    CREATE TABLE models (id TEXT PRIMARY KEY, body TEXT NOT NULL);
    CREATE TABLE consents (
        agent_id TEXT NOT NULL REFERENCES agents ON DELETE CASCADE,
        model_id TEXT NOT NULL REFERENCES models ON DELETE CASCADE,
        PRIMARY KEY (agent_id, model_id)
    );
    CREATE TABLE erasures (kind TEXT NOT NULL, id TEXT NOT NULL, PRIMARY KEY (kind, id));
    CREATE VIRTUAL TABLE message_index USING fts5 (
        text, content = messages, content_rowid = number, tokenize = 'unicode61 remove_diacritics 2'
    );
    CREATE TRIGGER index_new_message AFTER INSERT ON messages BEGIN
        INSERT INTO message_index (rowid, text) VALUES (new.number, new.text);
    END;
    CREATE TRIGGER index_changed_message AFTER UPDATE OF text ON messages BEGIN
        INSERT INTO message_index (message_index, rowid, text) VALUES ('delete', old.number, old.text);
        INSERT INTO message_index (rowid, text) VALUES (new.number, new.text);
    END;
    CREATE TRIGGER unindex_message AFTER DELETE ON messages BEGIN
        INSERT INTO message_index (message_index, rowid, text) VALUES ('delete', old.number, old.text);
    END;
    INSERT INTO message_index (message_index) VALUES ('rebuild');
    """,
)
