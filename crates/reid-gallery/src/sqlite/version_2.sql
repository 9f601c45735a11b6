-- Turns version 1 into version 2. A new gallery is made the same way, so the two never differ.

-- Counts the changes of the model that changed some camera's codes.
ALTER TABLE gallery ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
-- Counts the erasures since the file was last rewritten.
ALTER TABLE gallery ADD COLUMN unscrubbed INTEGER NOT NULL DEFAULT 0;
-- Each write draws a new stamp, which ties a log to its file: see log.rs.
ALTER TABLE gallery ADD COLUMN stamp TEXT NOT NULL DEFAULT 'stamp:version 1';
ALTER TABLE gallery ADD COLUMN previous_stamp TEXT;

ALTER TABLE items ADD COLUMN track TEXT;
ALTER TABLE items ADD COLUMN checksum INTEGER;

CREATE TABLE former_names (
    name TEXT NOT NULL,
    person TEXT NOT NULL,
    PRIMARY KEY (name, person)
) STRICT, WITHOUT ROWID;
CREATE INDEX former_names_by_person ON former_names (person);

-- Every column below is also in an index, so `integrity_check` notices a flipped bit in it.
CREATE TABLE visits (
    person TEXT NOT NULL,
    camera TEXT NOT NULL,
    track TEXT NOT NULL,
    start_time INTEGER NOT NULL,
    end_time INTEGER NOT NULL,
    UNIQUE (start_time, camera, track)
) STRICT;
CREATE INDEX visits_by_person ON visits (person);
CREATE INDEX visits_by_end ON visits (end_time);

CREATE TABLE counters (name TEXT NOT NULL UNIQUE, value INTEGER NOT NULL) STRICT;
CREATE INDEX counters_by_value ON counters (value);

PRAGMA user_version = 2;
