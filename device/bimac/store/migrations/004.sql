-- Schema 4. Timers have labels and can be changed, and there are alarms, reminders and lists.
ALTER TABLE timers ADD COLUMN label TEXT NOT NULL DEFAULT '';
ALTER TABLE timers ADD COLUMN extra REAL NOT NULL DEFAULT 0;
ALTER TABLE timers ADD COLUMN held REAL NOT NULL DEFAULT 0;

CREATE TABLE reminders (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at REAL NOT NULL,
    language TEXT NOT NULL,
    text TEXT NOT NULL,
    first TEXT NOT NULL,
    repeat TEXT NOT NULL,
    due TEXT NOT NULL
);

CREATE TABLE last_bell (
    id INTEGER PRIMARY KEY,
    at REAL NOT NULL,
    boot TEXT NOT NULL,
    uptime REAL NOT NULL,
    label TEXT NOT NULL
);

CREATE TABLE lists (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at REAL NOT NULL,
    name TEXT NOT NULL,
    item TEXT NOT NULL
);

CREATE TABLE undo (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    rows TEXT NOT NULL
);
