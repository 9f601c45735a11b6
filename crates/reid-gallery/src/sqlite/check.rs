//! Looking for damage in the whole file.

use std::collections::BTreeSet;

use reid_core::{Context, Error, ErrorKind, Result};
use rusqlite::Connection;

use super::rows::{self, ITEM, OrFail, number};
use super::schema;
use crate::checksum::Findings;

pub(super) fn check(connection: &mut Connection, cx: &Context) -> Result<Vec<Error>> {
    let transaction = connection.transaction().or_fail()?;
    let mut findings = Findings::default();
    for part in [check_pages, check_tables, check_items] {
        match part(&transaction, &mut findings, cx) {
            Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
            // Whatever keeps a part from being read is a finding too.
            Err(error) => findings.note(error.to_string()),
            Ok(()) => {}
        }
    }
    Ok(findings.finish(cx))
}

fn check_pages(connection: &Connection, findings: &mut Findings, _: &Context) -> Result<()> {
    rows::for_each(connection, "PRAGMA main.integrity_check(10)", [], |row| {
        let verdict: String = row.get(0).or_fail()?;
        if verdict != "ok" {
            findings.note(format!("SQLite finds: {}", verdict.replace('\n', " ")));
        }
        Ok(())
    })?;
    let strays = "SELECT count(*) FROM crops WHERE item NOT IN (SELECT id FROM items)";
    if number(connection, strays)? > 0 {
        findings.note("a crop has lost its item");
    }
    Ok(())
}

/// The definitions are text in the file, and can be damaged like any other.
fn check_tables(connection: &Connection, findings: &mut Findings, _: &Context) -> Result<()> {
    let model = Connection::open_in_memory().or_fail()?;
    model.execute_batch(&schema::tables(schema::version(connection)?)).or_fail()?;
    for (name, _) in definitions(&model)?.difference(&definitions(connection)?) {
        findings.note(format!("the definition of `{name}` is missing or changed"));
    }
    Ok(())
}

fn definitions(connection: &Connection) -> Result<BTreeSet<(String, String)>> {
    let mut definitions = BTreeSet::new();
    let sql = "SELECT name, sql FROM main.sqlite_schema WHERE sql IS NOT NULL";
    rows::for_each(connection, sql, [], |row| {
        let words: String = row.get(1).or_fail()?;
        definitions.insert((row.get(0).or_fail()?, words.split_whitespace().collect()));
        Ok(())
    })?;
    Ok(definitions)
}

fn check_items(connection: &Connection, findings: &mut Findings, cx: &Context) -> Result<()> {
    let (total, mut done) = (number(connection, "SELECT count(*) FROM items")? as usize, 0);
    let sql =
        format!("SELECT {ITEM}, code, checksum, pixels FROM items LEFT JOIN crops ON item = id");
    rows::for_each(connection, &sql, [], |row| {
        match (rows::item(row), row.get("checksum")) {
            (Ok(item), Ok(checksum)) => {
                findings.examine(&item, rows::code(row), checksum, rows::blob(row, "pixels"));
            }
            _ => findings.note(format!("item number {} cannot be read", done + 1)),
        }
        done += 1;
        if done % 1024 == 0 || done == total {
            cx.progress("checking", done, total)
        } else {
            Ok(())
        }
    })
}
