-- Schema 6. The owner can teach a wording, and name a phone. Wrong pairing codes are counted by address.
CREATE TABLE lessons (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at REAL NOT NULL,
    words TEXT NOT NULL,
    skill TEXT NOT NULL,
    mistaken TEXT NOT NULL
);

ALTER TABLE phones ADD COLUMN name TEXT NOT NULL DEFAULT '';
ALTER TABLE pairing ADD COLUMN guessers TEXT NOT NULL DEFAULT '[]';
