-- Turns version 1 into version 2. A new gallery is made the same way, so the two never differ.
-- No item is rewritten: that would build an HNSW index again, row by row.

-- Counts the changes of the model that changed some camera's codes.
ALTER TABLE {schema}.gallery ADD COLUMN revision bigint NOT NULL DEFAULT 0, REPLICA IDENTITY FULL;
ALTER TABLE {schema}.model REPLICA IDENTITY FULL;
ALTER TABLE {schema}.items ADD COLUMN track text COLLATE "C", ADD COLUMN checksum bigint;

CREATE TABLE {schema}.former_names (
    name text COLLATE "C" NOT NULL,
    person text COLLATE "C" NOT NULL,
    -- Two names of the greatest length would not fit in one entry of an index.
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY
);
CREATE INDEX former_names_by_name ON {schema}.former_names (name);
CREATE INDEX former_names_by_person ON {schema}.former_names (person);

CREATE TABLE {schema}.visits (
    person text COLLATE "C" NOT NULL,
    camera text COLLATE "C",
    track text COLLATE "C",
    start_time bigint,
    end_time bigint NOT NULL,
    PRIMARY KEY (start_time, camera, track)
);
CREATE INDEX visits_by_person ON {schema}.visits (person);
CREATE INDEX visits_by_end ON {schema}.visits (end_time);

CREATE TABLE {schema}.counters (name text COLLATE "C" PRIMARY KEY, value bigint NOT NULL);

-- The planner's statistics are samples of the values, which would outlast an erasure.
ALTER TABLE {schema}.items
    ALTER key SET STATISTICS 0, ALTER person SET STATISTICS 0, ALTER track SET STATISTICS 0,
    ALTER code SET STATISTICS 0, ALTER crop SET STATISTICS 0;
ALTER TABLE {schema}.former_names ALTER name SET STATISTICS 0, ALTER person SET STATISTICS 0;
ALTER TABLE {schema}.visits ALTER person SET STATISTICS 0, ALTER track SET STATISTICS 0;

-- Setting a column's type drops the samples taken so far. It is refused if a view uses the column.
DO $$ BEGIN
    ALTER TABLE {schema}.items ALTER key TYPE text COLLATE "C", ALTER person TYPE text COLLATE "C";
EXCEPTION WHEN feature_not_supported THEN NULL;
END $$;

UPDATE {schema}.gallery SET version = 2;
