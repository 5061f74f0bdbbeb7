-- Schema 2. A request's plan is JSON, and empty in older rows.
ALTER TABLE history ADD COLUMN plan TEXT NOT NULL DEFAULT '';

CREATE TABLE routines (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at REAL NOT NULL,
    name TEXT NOT NULL,
    steps TEXT NOT NULL
);
