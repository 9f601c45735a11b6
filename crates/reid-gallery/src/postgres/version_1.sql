-- One row. Writers lock it, which puts them in order and keeps its count of the items exact.
CREATE TABLE {schema}.gallery (
    version integer NOT NULL,
    fingerprint text NOT NULL,
    dim bigint NOT NULL,
    is_vector boolean NOT NULL,
    items bigint NOT NULL
);
CREATE TABLE {schema}.model (bytes bytea NOT NULL);

CREATE TABLE {schema}.items (
    id bigint GENERATED ALWAYS AS IDENTITY,
    key text COLLATE "C" PRIMARY KEY,
    person text COLLATE "C",
    camera text COLLATE "C",
    time bigint,
    code {code} NOT NULL,
    crop bytea
);
CREATE INDEX items_by_person ON {schema}.items (person) WHERE person IS NOT NULL;
CREATE INDEX items_by_time ON {schema}.items (time) WHERE time IS NOT NULL;
