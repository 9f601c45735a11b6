//! What only a Citus cluster has.
//!
//! `REID_CITUS_URL` is a superuser's way into a coordinator with two or more workers.
//! `REID_CITUS_WORKER` is a program that takes `kill` or `start`, and does that to one worker.

use std::process::Command;
use std::thread;

use reid::{Batch, Context, ErrorKind, Filter, Gallery, Item};

use crate::support::{Place, Sql, euclidean, fresh_name, fresh_url, keys, servers_alone, setting};

/// Enough to reach every shard.
const BATCH: usize = 40;

fn add_batch(gallery: &Gallery, person: &str) -> reid::Result<reid::Changes> {
    let item = |key| Item::new(format!("{person} {key}")).with_person(person);
    gallery.add_all((0..BATCH).map(|key| (item(key), &[0.0])))
}

fn found(gallery: &Gallery) -> reid::Result<usize> {
    Ok(gallery.search(&[0.0], 10_000)?.len())
}

#[test]
#[cfg_attr(not(citus_cluster), ignore = "set REID_CITUS_URL to a coordinator")]
fn items_lie_on_every_worker_and_the_plain_url_finds_them() {
    let place = Place::cluster();
    add_batch(&place.create(euclidean(1)), "Ann").unwrap();
    let mut sql = Sql::at(&place.location());
    let counts =
        sql.texts("SELECT result FROM run_command_on_shards('items', 'SELECT count(*) FROM %s')");
    assert!(counts.len() == 4 && counts.iter().all(|count| count != "0"), "{counts:?}");
    let nodes = "SELECT DISTINCT nodeport FROM citus_shards WHERE table_name = 'items'::regclass";
    assert!(sql.texts(nodes).len() >= 2);
    let plain = Gallery::open(place.location().replace("&shards=4", "")).unwrap();
    assert_eq!((plain.len().unwrap(), found(&plain).unwrap()), (BATCH, BATCH));
}

#[test]
#[cfg_attr(not(citus_cluster), ignore = "set REID_CITUS_URL to a coordinator")]
fn a_role_that_may_only_read_can_search() {
    let (place, role) = (Place::cluster(), fresh_name());
    add_batch(&place.create(euclidean(1)), "Ann").unwrap();
    let mut sql = Sql::at(&place.location());
    sql.run(&format!(
        "CREATE ROLE {role} LOGIN PASSWORD 'x'; GRANT USAGE ON SCHEMA {0} TO {role};
         GRANT SELECT ON ALL TABLES IN SCHEMA {0} TO {role}",
        sql.schema
    ));
    let reader = Gallery::open(format!("{}&user={role}&password=x", place.location())).unwrap();
    assert_eq!(found(&reader).unwrap(), BATCH);
    assert!(reader.remove("Ann 1").unwrap_err().to_string().contains("permission denied"));
}

#[test]
#[cfg_attr(not(citus_cluster), ignore = "set REID_CITUS_URL to a coordinator")]
fn a_writer_who_is_held_up_holds_up_no_other() {
    let place = Place::cluster();
    let gallery = place.create(euclidean(1)).with_cap(BATCH);
    gallery.write(Batch::new().raise_counter("held", 1)).unwrap();
    let [mut holder, mut watcher] = [(); 2].map(|()| Sql::at(&place.location()));
    let held = holder.texts("BEGIN; SELECT pg_backend_pid() FROM counters FOR UPDATE").concat();
    thread::scope(|scope| {
        let batch =
            Batch::new().add(Item::new("slow").with_person("Bob"), &[0.0]).raise_counter("held", 2);
        scope.spawn(|| gallery.write(batch).unwrap());
        watcher.await_row(&format!(
            "SELECT 1 FROM pg_stat_activity WHERE {held} = ANY(pg_blocking_pids(pid))"
        ));
        add_batch(&gallery, "Ann").unwrap();
        assert_eq!(found(&gallery).unwrap(), BATCH);
        holder.run("ROLLBACK");
    });
    assert_eq!(found(&gallery).unwrap(), BATCH + 1);
}

/// A worker that is down until this is dropped.
struct Killed;

impl Killed {
    fn worker() -> Self {
        Self::order("kill");
        Self
    }

    fn order(what: &str) {
        assert!(Command::new(setting("REID_CITUS_WORKER")).arg(what).status().unwrap().success());
    }
}

impl Drop for Killed {
    fn drop(&mut self) {
        Self::order("start");
    }
}

#[test]
#[cfg_attr(not(citus_worker), ignore = "set REID_CITUS_URL and REID_CITUS_WORKER")]
fn without_a_worker_calls_fail_and_with_it_they_work_again() {
    let _alone = servers_alone();
    let gallery = Gallery::create(fresh_url("REID_CITUS_URL") + "&shards=4", euclidean(1)).unwrap();
    add_batch(&gallery, "Ann").unwrap();
    let killed = Killed::worker();
    assert_eq!(found(&gallery).unwrap_err().kind(), ErrorKind::Storage);
    assert_eq!(add_batch(&gallery, "Bob").unwrap_err().kind(), ErrorKind::Storage);
    assert_eq!(gallery.remove_person("Ann").unwrap_err().kind(), ErrorKind::Storage);
    drop(killed);
    add_batch(&gallery, "Cy").unwrap();
    let counts =
        ["Ann", "Bob", "Cy"].map(|name| gallery.count(&Filter::new().with_person(name)).unwrap());
    assert_eq!((counts, found(&gallery).unwrap()), ([BATCH, 0, BATCH], 2 * BATCH));
}

#[test]
#[cfg_attr(not(citus_worker), ignore = "set REID_CITUS_URL and REID_CITUS_WORKER")]
fn a_worker_killed_between_the_phases_of_a_commit_hides_nothing() {
    let _alone = servers_alone();
    let url = fresh_url("REID_CITUS_URL") + "&shards=4";
    let (gallery, mut sql) = (Gallery::create(&url, euclidean(1)).unwrap(), Sql::at(&url));
    let alter = |sql: &mut Sql, change: &str| {
        sql.run(&format!("ALTER SYSTEM {change}"));
        sql.run("SELECT pg_reload_conf(), pg_sleep(0.5)");
    };
    // The coordinator then waits for a replica after its own commit, and before the workers' ones.
    alter(&mut sql, "SET citus.recover_2pc_interval = -1");
    alter(&mut sql, "SET synchronous_standby_names = 'nobody'");
    thread::scope(|scope| {
        let write = scope.spawn(|| add_batch(&gallery, "Ann"));
        sql.await_row(
            "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'SyncRep' AND query = 'COMMIT'",
        );
        let _killed = Killed::worker();
        alter(&mut sql, "RESET synchronous_standby_names");
        write.join().unwrap().unwrap();
    });
    let seen_by_plain_sql = Sql::at(&url).texts("SELECT key FROM items").len();
    let seen_by_a_search = found(&gallery);
    alter(&mut sql, "RESET citus.recover_2pc_interval");
    assert!((1..BATCH).contains(&seen_by_plain_sql));
    assert_eq!((seen_by_a_search.unwrap(), keys(&gallery).len()), (BATCH, BATCH));
    assert!(gallery.check(&Context::new()).unwrap().is_empty());
}
