-- What a gallery has in addition when its items are spread over the workers of a Citus cluster.

-- It has no rows. Searches and commits lock it, in modes that shut out only each other.
CREATE TABLE {schema}.gate ();
ALTER TABLE {schema}.gate REPLICA IDENTITY FULL;
GRANT UPDATE ON {schema}.gate TO PUBLIC;

-- Its sum is the number of items. Writers would wait for each other on a single row.
CREATE TABLE {schema}.tallies (slot integer PRIMARY KEY, items bigint NOT NULL);

-- One row beside each shard of the items, so that a query on it runs on every worker.
CREATE TABLE {schema}.probes (key text COLLATE "C" PRIMARY KEY);

SELECT create_distributed_table('{schema}.items', 'key', colocate_with => 'none', shard_count => {shards});
SELECT create_distributed_table('{schema}.probes', 'key', colocate_with => '{schema}.items');
INSERT INTO {schema}.probes
    SELECT min(key) FROM (SELECT generate_series(1, 40 * {shards})::text AS key) AS keys
    GROUP BY get_shard_id_for_distribution_column('{schema}.items', key);
