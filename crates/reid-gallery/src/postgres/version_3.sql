-- Turns version 2 into version 3.

-- How long sightings are kept, in microseconds.
ALTER TABLE {schema}.gallery ADD COLUMN retention bigint;

CREATE TABLE {schema}.person_groups (person text COLLATE "C" PRIMARY KEY, name text NOT NULL);
ALTER TABLE {schema}.person_groups ALTER person SET STATISTICS 0;

CREATE TABLE {schema}.videos (
    camera text COLLATE "C",
    start_time bigint,
    end_time bigint NOT NULL,
    path text NOT NULL,
    fps double precision,
    digest text,
    PRIMARY KEY (start_time, camera)
);

UPDATE {schema}.gallery SET version = 3;
