//! Creating a gallery's tables, and bringing them up to date.

use reid_core::{Context, Error, ErrorKind, Result};
use tokio_postgres::error::SqlState;
use tokio_postgres::types::Type;

use super::cluster::Cluster;
use super::connector::OrFail;
use super::pool::Pool;
use super::tables::{MAX_VECTOR_DIM, Tables, VERSION};
use super::transaction::{READ, Transaction, Value, WRITE};
use crate::CodeSpace;
use crate::store::Header;

/// Names the advisory lock under which galleries are created and upgraded.
const SCHEMA_LOCK: i64 = u32::from_be_bytes(*b"reid") as i64;

/// Where pgvector goes if `public` is missing or holds a gallery.
const SPARE_SCHEMA: &str = "reid_extensions";

/// The statements that lead to each version from version 2 on, and the tables that they add.
const UPGRADES: [(&str, &[&str]); VERSION as usize - 1] = [
    (include_str!("version_2.sql"), &["former_names", "visits", "counters"]),
    (include_str!("version_3.sql"), &["person_groups", "videos"]),
    (include_str!("version_4.sql"), &["notes"]),
];

/// Gives the tables `$2` the owner and the grants of `items`.
const GRANTS: &str = "
    WITH items AS (SELECT * FROM pg_class WHERE oid = ($1 || '.items')::regclass),
         added AS (SELECT $1 || '.' || unnest($2) AS name)
    SELECT format('GRANT %s ON %s TO %s', privilege_type, name,
                  CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
    FROM added, items, aclexplode(relacl)
    UNION ALL
    SELECT format('ALTER TABLE %s OWNER TO %s', name, relowner::regrole) FROM added, items";

pub(super) fn create(pool: &Pool, space: CodeSpace<'_>, model: &[u8]) -> Result<()> {
    let (gallery, Header { fingerprint, dim }) = (&pool.address().gallery, Header::of(space)?);
    let name = format!("\"{gallery}\"");
    let is_vector = space.is_euclidean() && dim <= MAX_VECTOR_DIM;
    let mut transaction = begin_change(pool)?;
    let code = match is_vector {
        true => format!("{}.vector({dim})", install_pgvector(&mut transaction, gallery)?),
        false => "bytea".to_owned(),
    };
    create_schema(&mut transaction, gallery)?;
    transaction
        .run(&include_str!("version_1.sql").replace("{schema}", &name).replace("{code}", &code))?;
    transaction.execute(
        &format!("INSERT INTO {name}.gallery VALUES (1, $1, $2, $3, 0)"),
        &[(&fingerprint, Type::TEXT), (&(dim as i64), Type::INT8), (&is_vector, Type::BOOL)],
    )?;
    transaction
        .execute(&format!("INSERT INTO {name}.model VALUES ($1)"), &[(&model, Type::BYTEA)])?;
    for (sql, _) in UPGRADES {
        transaction.run(&sql.replace("{schema}", &name))?;
    }
    if let Some(shards) = pool.address().shards {
        Cluster::new(gallery).create(&mut transaction, shards)?;
    }
    transaction.commit()
}

/// The gallery's tables, and what its administrator should know.
pub(super) fn open(pool: &Pool) -> Result<(Tables, Vec<String>)> {
    let gallery = &pool.address().gallery;
    let mut transaction = Transaction::begin(pool, READ, &Context::new())?;
    let tables = Tables::read(&mut transaction, gallery)?;
    let warnings = warnings(&mut transaction, &tables)?;
    if pool.address().shards.is_some() && tables.cluster.is_none() {
        let message =
            "the gallery was created without `shards`; to spread it, migrate it to a new one";
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    Ok((tables, warnings))
}

/// Brings an older schema up to date in one transaction.
pub(super) fn upgrade(pool: &Pool) -> Result<()> {
    let mut transaction = begin_change(pool)?;
    let tables = Tables::read(&mut transaction, &pool.address().gallery)?;
    for (sql, added) in UPGRADES.iter().skip(tables.version.max(1) as usize - 1) {
        let upgraded = transaction.run(&sql.replace("{schema}", &tables.name));
        if transaction.refusal == Some(SqlState::INSUFFICIENT_PRIVILEGE) {
            let message = format!(
                "the gallery has schema version {}; the owner of its tables must write to it once \
                 before others can",
                tables.version
            );
            return Err(Error::new(ErrorKind::Storage, message));
        }
        upgraded.map_err(|error| error.at("upgrading the schema"))?;
        let values: [Value<'_>; 2] = [(&tables.name, Type::TEXT), (added, Type::TEXT_ARRAY)];
        for grant in transaction.query(GRANTS, &values)? {
            transaction.run(grant.try_get(0).or_fail()?)?;
        }
    }
    transaction.commit()
}

fn begin_change(pool: &Pool) -> Result<Transaction<'_>> {
    let mut transaction = Transaction::begin(pool, WRITE, &Context::new())?;
    transaction.run(&format!("SELECT pg_advisory_xact_lock({SCHEMA_LOCK})"))?;
    Ok(transaction)
}

/// `CREATE SCHEMA IF NOT EXISTS` needs the right to create one even where it exists.
fn create_schema(transaction: &mut Transaction<'_>, name: &str) -> Result<()> {
    let find = "SELECT FROM pg_namespace WHERE nspname = $1";
    if transaction.query(find, &[(&name, Type::TEXT)])?.is_empty() {
        transaction.run(&format!("CREATE SCHEMA \"{name}\""))?;
    }
    Ok(())
}

/// Returns the extension's schema. Left to the search path, that could be a gallery's own.
fn install_pgvector(transaction: &mut Transaction<'_>, gallery: &str) -> Result<String> {
    let find = "SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector'";
    if let Some(row) = transaction.query(find, &[])?.pop() {
        return row.try_get(0).or_fail();
    }
    let is_free = "SELECT WHERE to_regnamespace('public') IS NOT NULL
                   AND to_regclass('public.gallery') IS NULL AND $1 <> 'public'";
    let is_free = !transaction.query(is_free, &[(&gallery, Type::TEXT)])?.is_empty();
    let home = if is_free { "public" } else { SPARE_SCHEMA };
    let install = format!("CREATE EXTENSION vector SCHEMA {home}");
    let installed = create_schema(transaction, home).and_then(|()| transaction.run(&install));
    installed.map_err(|error| {
        error.at(format!("install pgvector and run `{install}` as a superuser"))
    })?;
    if !is_free {
        transaction.run(&format!("GRANT USAGE ON SCHEMA {home} TO PUBLIC"))?;
    }
    Ok(home.to_owned())
}

fn warnings(transaction: &mut Transaction<'_>, tables: &Tables) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    let shared = "SELECT FROM pg_extension JOIN pg_class ON relnamespace = extnamespace
                  WHERE extname = 'vector' AND relname IN ('gallery', 'model', 'items')";
    if transaction.query(shared, &[])?.len() == 3 {
        warnings.push(format!(
            "the extension `vector` is in the schema of the gallery {0}, so dropping that gallery \
             would destroy the codes of all others; run `CREATE SCHEMA {SPARE_SCHEMA}; GRANT USAGE \
             ON SCHEMA {SPARE_SCHEMA} TO PUBLIC; ALTER EXTENSION vector SET SCHEMA {SPARE_SCHEMA}`",
            tables.pgvector
        ));
    }
    let sampled = "SELECT FROM pg_stats WHERE schemaname = $1 AND tablename = 'items'
                   AND attname IN ('key', 'person') AND $2";
    let (schema, should_have_none) = (tables.name.trim_matches('"'), tables.version > 1);
    if !transaction
        .query(sampled, &[(&schema, Type::TEXT), (&should_have_none, Type::BOOL)])?
        .is_empty()
    {
        warnings.push(format!(
            "`pg_stats` holds keys and names that erasure does not reach; as a superuser, run \
             `DELETE FROM pg_statistic WHERE starelid = '{}.items'::regclass`",
            tables.name
        ));
    }
    Ok(warnings)
}
