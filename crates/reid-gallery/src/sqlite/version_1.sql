CREATE TABLE gallery (fingerprint TEXT NOT NULL, dim INTEGER NOT NULL) STRICT;
CREATE TABLE model (bytes BLOB NOT NULL) STRICT;

-- An id is never used twice, so the items that a reader has not seen are those above its last id.
CREATE TABLE items (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    person TEXT,
    camera TEXT,
    time INTEGER,
    code BLOB NOT NULL
) STRICT;
CREATE INDEX items_by_person ON items (person) WHERE person IS NOT NULL;
CREATE INDEX items_by_time ON items (time) WHERE time IS NOT NULL;

CREATE TABLE crops (
    item INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    pixels BLOB NOT NULL
) STRICT;

-- The ids of the items that were last removed or changed, for readers to catch up with.
CREATE TABLE changes (number INTEGER PRIMARY KEY, item INTEGER NOT NULL) STRICT;
CREATE TRIGGER note_removal AFTER DELETE ON items
    BEGIN INSERT INTO changes (item) VALUES (old.id); END;
CREATE TRIGGER note_change AFTER UPDATE ON items
    BEGIN INSERT INTO changes (item) VALUES (old.id); END;
