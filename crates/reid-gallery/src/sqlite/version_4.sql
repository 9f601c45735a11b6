-- Turns version 3 into version 4.

CREATE TABLE notes (id INTEGER NOT NULL UNIQUE, time INTEGER, text TEXT NOT NULL) STRICT;
CREATE INDEX notes_by_time ON notes (time);

PRAGMA user_version = 4;
