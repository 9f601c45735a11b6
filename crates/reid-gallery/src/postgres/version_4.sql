-- Turns version 3 into version 4.

CREATE TABLE {schema}.notes (id bigint PRIMARY KEY, time bigint, text text NOT NULL);
ALTER TABLE {schema}.notes ALTER text SET STATISTICS 0;

UPDATE {schema}.gallery SET version = 4;
