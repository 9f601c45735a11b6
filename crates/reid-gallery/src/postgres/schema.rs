//! Creating a gallery's tables, and bringing them up to date.

use reid_core::{Context, Error, ErrorKind, Result};
use tokio_postgres::error::SqlState;
use tokio_postgres::types::Type;

use super::cluster::Cluster;
use super::connector::OrFail;
use super::pool::Pool;
use super::tables::{MAX_VECTOR_DIM, Tables, VERSION};
use super::transaction::{READ, Transaction, WRITE};
use crate::CodeSpace;
use crate::store::Header;

/// Names the advisory lock under which galleries are created and upgraded.
const SCHEMA_LOCK: i64 = u32::from_be_bytes(*b"reid") as i64;

/// Where pgvector goes if `public` is missing or holds a gallery.
const SPARE_SCHEMA: &str = "reid_extensions";

/// Gives the tables that version 2 adds the owner and the grants of `items`.
const GRANTS: &str = "
    WITH items AS (SELECT * FROM pg_class WHERE oid = ($1 || '.items')::regclass),
         added AS (SELECT $1 || unnest('{.former_names,.visits,.counters}'::text[]) AS name)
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
    transaction.run(&include_str!("version_2.sql").replace("{schema}", &name))?;
    if let Some(shards) = pool.address().shards {
        Cluster::new(gallery).create(&mut transaction, shards)?;
    }
    transaction.commit()
}

/// The gallery's tables, and what its administrator should know.
pub(super) fn open(pool: &Pool) -> Result<(Tables, Vec<String>)> {
    let gallery = &pool.address().gallery;
    let look = || {
        let mut transaction = Transaction::begin(pool, READ, &Context::new())?;
        let tables = Tables::read(&mut transaction, gallery)?;
        Ok::<_, Error>((warnings(&mut transaction, &tables)?, tables))
    };
    let (mut warnings, mut tables) = look()?;
    if tables.version < VERSION
        && upgrade(pool).map_err(|error| error.at("upgrading the schema"))?
    {
        (warnings, tables) = look()?;
    }
    if pool.address().shards.is_some() && tables.cluster.is_none() {
        let message =
            "the gallery was created without `shards`; to spread it, migrate it to a new one";
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    Ok((tables, warnings))
}

/// One transaction. A replica, and a role that does not own the tables, leave them as they are.
fn upgrade(pool: &Pool) -> Result<bool> {
    let mut transaction = begin_change(pool)?;
    let tables = Tables::read(&mut transaction, &pool.address().gallery)?;
    if tables.version == VERSION {
        return Ok(true);
    }
    let upgraded =
        transaction.run(&include_str!("version_2.sql").replace("{schema}", &tables.name));
    let may_not = [SqlState::READ_ONLY_SQL_TRANSACTION, SqlState::INSUFFICIENT_PRIVILEGE];
    if transaction.refusal.as_ref().is_some_and(|refusal| may_not.contains(refusal)) {
        return Ok(false);
    }
    upgraded?;
    for grant in transaction.query(GRANTS, &[(&tables.name, Type::TEXT)])? {
        transaction.run(grant.try_get(0).or_fail()?)?;
    }
    transaction.commit().and(Ok(true))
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
    let (schema, is_current) = (tables.name.trim_matches('"'), tables.version == VERSION);
    if !transaction.query(sampled, &[(&schema, Type::TEXT), (&is_current, Type::BOOL)])?.is_empty()
    {
        warnings.push(format!(
            "`pg_stats` holds keys and names that erasure does not reach; as a superuser, run \
             `DELETE FROM pg_statistic WHERE starelid = '{}.items'::regclass`",
            tables.name
        ));
    }
    Ok(warnings)
}
