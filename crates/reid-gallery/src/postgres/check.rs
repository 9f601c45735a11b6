//! Looking for damage in all items.

use reid_core::{Context, Error, Result};

use super::PostgresStore;
use super::connector::OrFail;
use super::tables::item;
use crate::checksum::Findings;
use crate::{Record, bytes};

/// Items that are fetched at a time, with their crops.
const CHECKED_AT_ONCE: usize = 64;

pub(super) fn check(store: &PostgresStore, cx: &Context) -> Result<Vec<Error>> {
    let (written, total) = store.read(cx, |transaction, tables| {
        let found =
            transaction.query_one(&format!("SELECT count(*) FROM {}", tables.items()), &[])?;
        Ok((tables.count(transaction)?, found.try_get::<_, i64>(0).or_fail()?))
    })?;
    let mut findings = Findings::default();
    if total != written {
        findings.note(format!("there are {total} items, but {written} were written"));
    }
    let (total, mut done) = (total as usize, 0);
    store.read_loosely(cx, |transaction, tables| {
        let sql =
            format!("SELECT {}, checksum, crop FROM {}", tables.record_columns(), tables.items());
        transaction.stream(&sql, &[], CHECKED_AT_ONCE, |rows| {
            for row in rows {
                let Ok(Record { item, code, .. }) = tables.record(row) else {
                    findings.note(format!("the code of item {:?} is damaged", item(row)?.key()));
                    continue;
                };
                let (checksum, crop) =
                    (row.try_get("checksum").or_fail()?, row.try_get("crop").or_fail()?);
                findings.examine(&item, &bytes::of_code(&code), checksum, crop);
            }
            done += rows.len();
            cx.progress("checking", done.min(total), total)
        })
    })?;
    Ok(findings.finish(cx))
}
