CREATE TABLE projects (
    path    TEXT PRIMARY KEY,
    trusted INTEGER NOT NULL DEFAULT 0,
    opened  INTEGER
) STRICT;

-- AUTOINCREMENT: outputs and file versions are filed under the id, so it is never used twice.
CREATE TABLE conversations (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    project TEXT NOT NULL,
    updated INTEGER NOT NULL,
    head    INTEGER,
    -- For a subagent, the conversation that started it.
    parent  INTEGER REFERENCES conversations ON DELETE CASCADE,
    state   TEXT NOT NULL
) STRICT;
CREATE INDEX conversations_by_project ON conversations (project, updated);
CREATE INDEX conversations_by_parent ON conversations (parent);

-- Apart from the conversation's row, which is rewritten in every round.
CREATE TABLE openings (
    conversation INTEGER PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
    opening      TEXT NOT NULL
) STRICT;

CREATE TABLE messages (
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    id           INTEGER NOT NULL,
    parent       INTEGER,
    created      INTEGER NOT NULL,
    record       TEXT NOT NULL,
    PRIMARY KEY (conversation, id)
) STRICT;
CREATE INDEX messages_by_parent ON messages (conversation, parent);

-- A call without a row was cut short by a crash.
CREATE TABLE calls (
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    message      INTEGER NOT NULL,
    block        INTEGER NOT NULL,
    finished     INTEGER NOT NULL,
    facts        TEXT NOT NULL,
    result       TEXT NOT NULL,
    PRIMARY KEY (conversation, message, block)
) STRICT;
