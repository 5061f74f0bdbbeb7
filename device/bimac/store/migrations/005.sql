-- Schema 5. What a request would otherwise work out afresh for every row, and what an import must not bring back.
ALTER TABLE register ADD COLUMN match INTEGER NOT NULL DEFAULT 0;
ALTER TABLE contacts ADD COLUMN sounds TEXT NOT NULL DEFAULT '';

CREATE TABLE dropped_contacts (
    id INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE
);

CREATE TABLE meanings (
    id INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    row INTEGER NOT NULL,
    label TEXT NOT NULL,
    embeddings BLOB NOT NULL,
    UNIQUE (source, row)
);

CREATE TRIGGER report_deleted AFTER DELETE ON register BEGIN
    DELETE FROM meanings WHERE source = 'register' AND row = old.id;
END;

CREATE TRIGGER routine_deleted AFTER DELETE ON routines BEGIN
    DELETE FROM meanings WHERE source = 'routines' AND row = old.id;
END;

CREATE TRIGGER routine_changed AFTER UPDATE ON routines BEGIN
    DELETE FROM meanings WHERE source = 'routines' AND row = old.id;
END;

-- The row with no name tells this file from any that it replaces.
CREATE TABLE revisions (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    revision INTEGER NOT NULL
);
INSERT INTO revisions (name, revision) VALUES ('', random());
