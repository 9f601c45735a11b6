-- Turns version 2 into version 3.

-- How long sightings are kept, in microseconds.
ALTER TABLE gallery ADD COLUMN retention INTEGER;

CREATE TABLE person_groups (person TEXT NOT NULL UNIQUE, name TEXT NOT NULL) STRICT;
CREATE INDEX person_groups_by_name ON person_groups (name);

CREATE TABLE videos (
    camera TEXT NOT NULL,
    start_time INTEGER NOT NULL,
    end_time INTEGER NOT NULL,
    path TEXT NOT NULL,
    fps REAL,
    digest TEXT,
    UNIQUE (start_time, camera)
) STRICT;

PRAGMA user_version = 3;
