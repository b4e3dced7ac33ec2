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
    """
    ALTER TABLE agents ADD COLUMN remembering TEXT NOT NULL DEFAULT 'ask';
    ALTER TABLE agents ADD COLUMN episodes INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE messages ADD COLUMN route TEXT NOT NULL DEFAULT 'chat';
    ALTER TABLE messages ADD COLUMN sources TEXT NOT NULL DEFAULT '[]';
    ALTER TABLE messages ADD COLUMN widgets TEXT NOT NULL DEFAULT '[]';
    ALTER TABLE messages ADD COLUMN attachments TEXT NOT NULL DEFAULT '[]';
    CREATE TABLE memories (
        number INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        key INTEGER NOT NULL UNIQUE,
        text TEXT NOT NULL,
        kind TEXT NOT NULL,
        scope TEXT NOT NULL,
        at REAL NOT NULL,
        source TEXT NOT NULL,
        importance REAL NOT NULL,
        topic TEXT NOT NULL,
        chat_id TEXT REFERENCES chats ON DELETE CASCADE,
        pinned INTEGER NOT NULL,
        proposed INTEGER NOT NULL,
        superseded_by TEXT
    );
    CREATE INDEX memories_by_time ON memories (at);
    CREATE INDEX memories_by_text ON memories (substr(text, 1, 60));
    CREATE INDEX memories_by_topic ON memories (topic) WHERE topic != '';
    CREATE INDEX memories_by_chat ON memories (chat_id) WHERE chat_id IS NOT NULL;
    CREATE INDEX memories_always_in_mind ON memories (number) WHERE pinned OR kind = 'agent';
    CREATE TRIGGER blank_memory AFTER DELETE ON memories BEGIN
        UPDATE segments SET text = '', digest = randomblob(16) WHERE source = 'memory:' || old.id;
    END;
    CREATE TABLE folders (path TEXT PRIMARY KEY, scope TEXT NOT NULL, available INTEGER NOT NULL);
    CREATE TABLE unwanted (path TEXT PRIMARY KEY, folder TEXT NOT NULL REFERENCES folders ON DELETE CASCADE);
    CREATE TABLE documents (
        id TEXT PRIMARY KEY,
        path TEXT NOT NULL,
        name TEXT NOT NULL,
        scope TEXT NOT NULL,
        folder TEXT REFERENCES folders ON DELETE CASCADE,
        chat_id TEXT REFERENCES chats ON DELETE CASCADE,
        added_at REAL NOT NULL,
        stamp TEXT NOT NULL,
        state TEXT NOT NULL,
        error TEXT NOT NULL,
        pages INTEGER NOT NULL,
        available INTEGER NOT NULL,
        UNIQUE (path, scope)
    );
    CREATE TRIGGER blank_document AFTER DELETE ON documents BEGIN
        UPDATE segments SET text = '', digest = randomblob(16) WHERE source = 'document:' || old.id;
    END;
    CREATE TABLE pages (
        document_id TEXT NOT NULL REFERENCES documents ON DELETE CASCADE,
        number INTEGER NOT NULL,
        text TEXT NOT NULL,
        PRIMARY KEY (document_id, number)
    );
    CREATE TABLE passages (
        key INTEGER PRIMARY KEY,
        document_id TEXT NOT NULL REFERENCES documents ON DELETE CASCADE,
        page INTEGER NOT NULL,
        text TEXT NOT NULL
    );
    CREATE INDEX passages_by_document ON passages (document_id);
    CREATE TABLE tables (
        id TEXT PRIMARY KEY,
        document_id TEXT REFERENCES documents ON DELETE CASCADE,
        scope TEXT NOT NULL,
        name TEXT NOT NULL,
        body TEXT NOT NULL
    );
    CREATE INDEX tables_by_document ON tables (document_id);
    CREATE TABLE digests (
        document_id TEXT NOT NULL REFERENCES documents ON DELETE CASCADE,
        key TEXT NOT NULL,
        text TEXT NOT NULL,
        PRIMARY KEY (document_id, key)
    );
    """,
    """
    ALTER TABLE messages ADD COLUMN calls TEXT NOT NULL DEFAULT '[]';
    CREATE TABLE tool_sources (id TEXT PRIMARY KEY, body TEXT NOT NULL);
    CREATE TABLE tool_vectors (digest TEXT PRIMARY KEY, vector BLOB NOT NULL);
    CREATE TABLE grants (
        agent_id TEXT NOT NULL REFERENCES agents ON DELETE CASCADE,
        tool TEXT NOT NULL,
        host TEXT NOT NULL,
        PRIMARY KEY (agent_id, tool, host)
    );
    CREATE TABLE granted_folders (
        agent_id TEXT NOT NULL REFERENCES agents ON DELETE CASCADE,
        path TEXT NOT NULL,
        PRIMARY KEY (agent_id, path)
    );
    CREATE TABLE file_changes (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        chat_id TEXT REFERENCES chats ON DELETE CASCADE,
        path TEXT NOT NULL,
        before BLOB,
        mode INTEGER,
        after_digest TEXT
    );
    CREATE TABLE todos (id INTEGER PRIMARY KEY, text TEXT NOT NULL, done INTEGER NOT NULL);
    """,
    """
    ALTER TABLE agents ADD COLUMN icon TEXT NOT NULL DEFAULT 'sparkle';
    ALTER TABLE agents ADD COLUMN picture TEXT NOT NULL DEFAULT '';
    ALTER TABLE agents ADD COLUMN tone TEXT NOT NULL DEFAULT '';
    ALTER TABLE agents ADD COLUMN drives TEXT NOT NULL DEFAULT '[]';
    ALTER TABLE agents ADD COLUMN greeting TEXT NOT NULL DEFAULT '';
    ALTER TABLE agents ADD COLUMN suggestions TEXT NOT NULL DEFAULT '[]';
    ALTER TABLE agents ADD COLUMN model TEXT NOT NULL DEFAULT '';
    ALTER TABLE agents ADD COLUMN tools_off TEXT NOT NULL DEFAULT '[]';
    ALTER TABLE agents ADD COLUMN calendars TEXT NOT NULL DEFAULT '[]';
    ALTER TABLE agents ADD COLUMN feeds TEXT NOT NULL DEFAULT '[]';
    ALTER TABLE agents ADD COLUMN triggers TEXT NOT NULL DEFAULT '[]';
    ALTER TABLE agents ADD COLUMN most_steps INTEGER NOT NULL DEFAULT 20;
    ALTER TABLE agents ADD COLUMN most_minutes INTEGER NOT NULL DEFAULT 10;
    ALTER TABLE agents ADD COLUMN most_tokens INTEGER NOT NULL DEFAULT 12000;
    CREATE TABLE agent_versions (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        agent_id TEXT NOT NULL REFERENCES agents ON DELETE CASCADE,
        replaced_at REAL NOT NULL,
        body TEXT NOT NULL
    );
    CREATE TABLE helpers (
        chat_id TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
        agent_id TEXT NOT NULL REFERENCES agents ON DELETE CASCADE,
        own_chat_id TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
        PRIMARY KEY (chat_id, agent_id)
    );

    CREATE TABLE reminders (
        id TEXT PRIMARY KEY,
        agent_id TEXT NOT NULL REFERENCES agents,
        body TEXT NOT NULL
    );
    CREATE TABLE trigger_states (id TEXT PRIMARY KEY, body TEXT NOT NULL);
    CREATE TABLE inbox (
        id TEXT PRIMARY KEY,
        agent_id TEXT NOT NULL REFERENCES agents ON DELETE CASCADE,
        trigger_id TEXT NOT NULL,
        title TEXT NOT NULL,
        at REAL NOT NULL,
        text TEXT NOT NULL,
        chain TEXT NOT NULL,
        chat_id TEXT REFERENCES chats ON DELETE CASCADE,
        message_id TEXT,
        read INTEGER NOT NULL
    );

    CREATE TABLE goals (
        id TEXT PRIMARY KEY,
        chat_id TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
        state TEXT NOT NULL,
        body TEXT NOT NULL
    );
    CREATE INDEX goals_by_chat ON goals (chat_id);
    CREATE TABLE goal_values (
        goal_id TEXT NOT NULL REFERENCES goals ON DELETE CASCADE,
        task_id TEXT NOT NULL,
        text TEXT NOT NULL,
        PRIMARY KEY (goal_id, task_id)
    );
    CREATE TABLE workflows (name TEXT PRIMARY KEY COLLATE NOCASE, body TEXT NOT NULL);
    """,
    """
    CREATE TABLE chess_games (
        id TEXT PRIMARY KEY,
        white TEXT NOT NULL,
        black TEXT NOT NULL,
        result TEXT NOT NULL,
        date TEXT NOT NULL,
        event TEXT NOT NULL,
        source TEXT NOT NULL,
        headers TEXT NOT NULL,
        movetext TEXT NOT NULL,
        terms TEXT NOT NULL,
        review TEXT NOT NULL
    );
    CREATE TABLE chess_mistakes (
        game_id TEXT NOT NULL REFERENCES chess_games ON DELETE CASCADE,
        ply INTEGER NOT NULL,
        kind TEXT NOT NULL,
        fen TEXT NOT NULL,
        chess960 INTEGER NOT NULL,
        move TEXT NOT NULL,
        best TEXT NOT NULL,
        solved INTEGER NOT NULL,
        PRIMARY KEY (game_id, ply)
    );
    """,
    """
    CREATE TABLE connections (
        at REAL NOT NULL,
        host TEXT NOT NULL,
        purpose TEXT NOT NULL,
        made INTEGER NOT NULL
    );
    ALTER TABLE agents ADD COLUMN voice TEXT NOT NULL DEFAULT '';
    CREATE TABLE pictures (
        document_id TEXT PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
        jpeg BLOB NOT NULL,
        text TEXT NOT NULL,
        description TEXT NOT NULL,
        likeness BLOB NOT NULL
    );
    """,
    """
    CREATE TABLE examples (
        id TEXT PRIMARY KEY,
        agent_id TEXT NOT NULL REFERENCES agents ON DELETE CASCADE,
        asked TEXT NOT NULL,
        wanted TEXT NOT NULL,
        unwanted TEXT NOT NULL,
        message_id TEXT UNIQUE REFERENCES messages (id) ON DELETE CASCADE,
        route TEXT NOT NULL
    );
    CREATE INDEX examples_by_agent ON examples (agent_id);
    CREATE TABLE example_vectors (
        example_id TEXT PRIMARY KEY REFERENCES examples ON DELETE CASCADE,
        vector BLOB NOT NULL
    );
    CREATE TRIGGER blank_example AFTER DELETE ON examples BEGIN
        UPDATE segments SET text = '', digest = randomblob(16) WHERE source = 'example:' || old.id;
    END;
    CREATE TABLE lessons (
        id TEXT PRIMARY KEY,
        agent_id TEXT NOT NULL REFERENCES agents ON DELETE CASCADE,
        at REAL NOT NULL,
        instructions TEXT NOT NULL,
        nearest INTEGER NOT NULL,
        scores TEXT NOT NULL,
        held_out INTEGER NOT NULL,
        state TEXT NOT NULL
    );
    CREATE TABLE trainings (
        id TEXT PRIMARY KEY,
        agent_id TEXT NOT NULL REFERENCES agents ON DELETE CASCADE,
        model_id TEXT NOT NULL,
        at REAL NOT NULL,
        sources TEXT NOT NULL,
        passes INTEGER NOT NULL,
        steps INTEGER NOT NULL,
        losses TEXT NOT NULL,
        before REAL,
        after REAL,
        adopted_at REAL NOT NULL,
        earlier_model TEXT NOT NULL
    );
    CREATE TABLE training_samples (
        id TEXT PRIMARY KEY,
        training_id TEXT NOT NULL REFERENCES trainings ON DELETE CASCADE,
        asked TEXT NOT NULL,
        wanted TEXT NOT NULL,
        passages TEXT NOT NULL,
        example_id TEXT REFERENCES examples ON DELETE CASCADE,
        message_id TEXT REFERENCES messages (id) ON DELETE CASCADE,
        document_ids TEXT NOT NULL,
        held_out INTEGER NOT NULL,
        before TEXT NOT NULL,
        after TEXT NOT NULL
    );
    CREATE INDEX samples_by_training ON training_samples (training_id);
    CREATE INDEX samples_by_example ON training_samples (example_id);
    CREATE INDEX samples_by_message ON training_samples (message_id);
    CREATE TRIGGER drop_samples AFTER DELETE ON documents BEGIN
        DELETE FROM training_samples WHERE instr(document_ids, old.id);
    END;
    CREATE TABLE adapters (
        training_id TEXT PRIMARY KEY REFERENCES trainings ON DELETE CASCADE,
        gguf BLOB NOT NULL
    );
    CREATE TABLE reflections (
        id TEXT PRIMARY KEY,
        agent_id TEXT NOT NULL,
        kind TEXT NOT NULL,
        at REAL NOT NULL,
        cites TEXT NOT NULL,
        made TEXT NOT NULL,
        merged TEXT NOT NULL,
        undone INTEGER NOT NULL
    );
    CREATE TRIGGER drop_reflections AFTER DELETE ON memories BEGIN
        DELETE FROM memories
            WHERE id IN (SELECT made FROM reflections WHERE kind = 'insight' AND instr(cites, old.id));
        DELETE FROM inbox WHERE id IN (SELECT made FROM reflections WHERE instr(cites, old.id));
        DELETE FROM reflections WHERE instr(cites, old.id);
    END;
    CREATE TABLE exams (id TEXT PRIMARY KEY, body TEXT NOT NULL);

    CREATE TABLE teams (id TEXT PRIMARY KEY, body TEXT NOT NULL);
    CREATE TABLE team_runs (
        id TEXT PRIMARY KEY,
        chat_id TEXT NOT NULL REFERENCES chats ON DELETE CASCADE,
        body TEXT NOT NULL
    );
    CREATE INDEX team_runs_by_chat ON team_runs (chat_id);
    CREATE TABLE team_messages (
        number INTEGER PRIMARY KEY,
        run_id TEXT NOT NULL REFERENCES team_runs ON DELETE CASCADE,
        sender TEXT NOT NULL,
        receiver TEXT NOT NULL,
        text TEXT NOT NULL
    );
    CREATE INDEX team_messages_by_run ON team_messages (run_id);
    CREATE TABLE team_plans (
        run_id TEXT NOT NULL REFERENCES team_runs ON DELETE CASCADE,
        scope TEXT NOT NULL,
        task TEXT NOT NULL,
        observation TEXT NOT NULL,
        plan TEXT NOT NULL,
        gain REAL NOT NULL
    );
    CREATE INDEX team_plans_by_run ON team_plans (run_id);
    ALTER TABLE chats ADD COLUMN under TEXT REFERENCES chats ON DELETE CASCADE;
    CREATE INDEX chats_by_under ON chats (under) WHERE under NOT NULL;
    """,
    """
    ALTER TABLE messages ADD COLUMN read_outside INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE documents ADD COLUMN left_out TEXT NOT NULL DEFAULT '[]';
    ALTER TABLE memories ADD COLUMN replaces TEXT;
    ALTER TABLE tables ADD COLUMN filed TEXT NOT NULL DEFAULT 'null';
    CREATE TABLE table_corrections (
        shape TEXT NOT NULL,
        document_id TEXT REFERENCES documents ON DELETE CASCADE,
        roles TEXT NOT NULL
    );
    CREATE TABLE projects (id TEXT PRIMARY KEY, name TEXT NOT NULL, instructions TEXT NOT NULL);
    ALTER TABLE chats ADD COLUMN project_id TEXT REFERENCES projects ON DELETE SET NULL;
    CREATE TABLE drafts (
        key TEXT PRIMARY KEY,
        chat_id TEXT REFERENCES chats ON DELETE CASCADE,
        body TEXT NOT NULL
    );
    ALTER TABLE agents ADD COLUMN skills TEXT NOT NULL DEFAULT '[]';
    ALTER TABLE chess_mistakes ADD COLUMN due REAL NOT NULL DEFAULT 0;
    CREATE TABLE chess_cards (
        fen TEXT PRIMARY KEY,
        moves TEXT NOT NULL,
        rating INTEGER NOT NULL,
        themes TEXT NOT NULL,
        solved INTEGER NOT NULL,
        due REAL NOT NULL
    );
    UPDATE agents SET triggers = with_rules(triggers);
    UPDATE agent_versions SET body = with_rules(body);
    UPDATE reminders SET body = with_rules(body);
    UPDATE trigger_states SET body = with_rules(body);
    ALTER TABLE reminders ADD COLUMN kind TEXT NOT NULL DEFAULT 'reminder';
    ALTER TABLE reminders ADD COLUMN length_s INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE reminders ADD COLUMN left_s INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE inbox ADD COLUMN rings TEXT NOT NULL DEFAULT '';
    ALTER TABLE inbox ADD COLUMN length_s INTEGER NOT NULL DEFAULT 0;
    CREATE TABLE lists (name TEXT PRIMARY KEY);
    ALTER TABLE todos ADD COLUMN list TEXT NOT NULL DEFAULT '';
    ALTER TABLE todos ADD COLUMN due TEXT NOT NULL DEFAULT '';
    CREATE TABLE calendars (
        id TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        kind TEXT NOT NULL,
        address TEXT NOT NULL,
        login TEXT NOT NULL,
        password_variable TEXT NOT NULL,
        is_default INTEGER NOT NULL,
        synced_at REAL NOT NULL,
        problem TEXT NOT NULL
    );
    INSERT INTO calendars VALUES ('local', 'My calendar', 'local', '', '', '', 1, 0, '');
    CREATE TABLE events (
        id TEXT PRIMARY KEY,
        calendar_id TEXT NOT NULL REFERENCES calendars ON DELETE CASCADE,
        ical TEXT NOT NULL,
        title TEXT NOT NULL,
        first_day TEXT NOT NULL,
        last_day TEXT NOT NULL,
        href TEXT NOT NULL,
        etag TEXT NOT NULL,
        waiting TEXT NOT NULL
    );
    CREATE INDEX events_by_day ON events (last_day, first_day);
    CREATE INDEX events_by_calendar ON events (calendar_id);
    CREATE TABLE event_changes (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        event_id TEXT NOT NULL,
        calendar_id TEXT NOT NULL REFERENCES calendars ON DELETE CASCADE,
        before TEXT NOT NULL,
        after_digest TEXT NOT NULL
    );
    ALTER TABLE agents ADD COLUMN notices INTEGER NOT NULL DEFAULT 0;
    CREATE TABLE suggestions (
        id TEXT PRIMARY KEY,
        agent_id TEXT NOT NULL REFERENCES agents ON DELETE CASCADE,
        kind TEXT NOT NULL,
        text TEXT NOT NULL,
        quote TEXT NOT NULL,
        source TEXT NOT NULL,
        action TEXT NOT NULL,
        calls TEXT NOT NULL,
        shown_from REAL NOT NULL,
        stale_at REAL NOT NULL,
        state TEXT NOT NULL,
        document_id TEXT REFERENCES documents ON DELETE CASCADE,
        memory_id TEXT REFERENCES memories (id) ON DELETE CASCADE
    );
    CREATE TABLE noticed (
        agent_id TEXT NOT NULL REFERENCES agents ON DELETE CASCADE,
        digest TEXT NOT NULL,
        PRIMARY KEY (agent_id, digest)
    );
    ALTER TABLE file_changes ADD COLUMN job INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE file_changes ADD COLUMN kind TEXT NOT NULL DEFAULT 'write';
    ALTER TABLE file_changes ADD COLUMN source TEXT NOT NULL DEFAULT '';
    ALTER TABLE file_changes ADD COLUMN modified INTEGER;
    UPDATE file_changes SET job = id;
    CREATE INDEX file_changes_by_job ON file_changes (job);
    CREATE INDEX table_corrections_by_document ON table_corrections (document_id);
    -- Format 8's readers missed parts of these. With no stamp, each is read again once its file is seen.
    UPDATE documents SET stamp = ''
    WHERE name LIKE '%.docx' OR name LIKE '%.xlsx' OR name LIKE '%.csv' OR name LIKE '%.tsv'
        OR name LIKE '%.pptx' OR name LIKE '%.odt' OR name LIKE '%.rtf' OR name LIKE '%.eml'
        OR name LIKE '%.mbox' OR name LIKE '%.pdf' OR name LIKE '%.xlsm' OR name LIKE '%.xls'
        OR name LIKE '%.ods' OR name LIKE '%.ofx' OR name LIKE '%.qfx';
    """,
)
