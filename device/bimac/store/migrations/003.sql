-- Schema 3. Requests and routines hold their steps as one list of JSON, and a watch outlives its process.
ALTER TABLE history ADD COLUMN steps TEXT NOT NULL DEFAULT '[]';
ALTER TABLE history ADD COLUMN language TEXT NOT NULL DEFAULT 'en';
ALTER TABLE history ADD COLUMN glance TEXT NOT NULL DEFAULT 'null';
ALTER TABLE history ADD COLUMN boot TEXT NOT NULL DEFAULT '';
ALTER TABLE history ADD COLUMN uptime REAL NOT NULL DEFAULT 0;
ALTER TABLE routines ADD COLUMN former_names TEXT NOT NULL DEFAULT '[]';

-- The two functions are in steps_from_schema_2.py.
UPDATE history SET
    language = coalesce(json_extract(nullif(plan, ''), '$.language'), 'en'),
    steps = steps_of_request(
        plan, skill, args, transcript, outcome, at, (SELECT id FROM outbox WHERE key = history.message)
    );
UPDATE routines SET steps = steps_of_routine(steps);

ALTER TABLE history DROP COLUMN skill;
ALTER TABLE history DROP COLUMN args;
ALTER TABLE history DROP COLUMN message;
ALTER TABLE history DROP COLUMN plan;

CREATE TABLE watches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at REAL NOT NULL,
    boot TEXT NOT NULL,
    uptime REAL NOT NULL,
    seconds INTEGER NOT NULL,
    language TEXT NOT NULL,
    condition TEXT NOT NULL,
    question TEXT NOT NULL,
    expected INTEGER NOT NULL,
    steps TEXT NOT NULL,
    glance TEXT NOT NULL,
    photo BLOB
);
