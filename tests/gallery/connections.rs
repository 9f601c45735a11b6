//! Getting to a server, and giving up on one. `.ci/postgres` starts one that suits these tests.

use std::error::Error;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{fs, thread};

use reid::{CancelToken, Context, ErrorKind, Gallery};

use crate::copies::{self, copy, told};
use crate::support::{Place, Sql, euclidean, fresh_name, fresh_url, keys, servers_alone, setting};

/// The port and the password in a URL of `.ci/postgres`.
fn port_and_password(url: &str) -> (&str, &str) {
    let parts = Vec::from_iter(url.split([':', '@', '/']));
    (parts[6], parts[4])
}

pub(crate) fn restart_server() {
    assert!(Command::new(setting("REID_POSTGRES_RESTART")).status().unwrap().success());
}

#[test]
#[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server")]
fn a_gallery_survives_a_restart_of_the_server() {
    let _alone = servers_alone();
    let gallery = Gallery::create(fresh_url("REID_POSTGRES_URL"), euclidean(1)).unwrap();
    gallery.add("before", &[0.0]).unwrap();
    restart_server();
    gallery.add("after", &[1.0]).unwrap();
    assert_eq!(keys(&gallery), ["after", "before"]);
}

#[cfg(unix)]
#[test]
#[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server")]
fn words_variables_and_password_files_work_as_in_libpq() {
    use std::os::unix::fs::PermissionsExt;
    if let Some(address) = told() {
        return println!(
            "outcome: {:?}",
            Gallery::open(address).map(drop).map_err(|e| e.to_string())
        );
    }
    let (place, home) = (Place::server(), tempfile::tempdir().unwrap());
    drop(place.create(euclidean(1)));
    let (url, schema) = (place.location(), Sql::at(&place.location()).schema);
    let (port, password) = port_and_password(&url);
    let words = format!("host=127.0.0.1 port={port} user=reid dbname=postgres gallery={schema}");
    let expect = |outcome: &str, words: &str, variables: &[(&str, &str)]| {
        let mut copy = copy(words);
        let printed = copies::output(
            copy.current_dir(&home).env("HOME", home.path()).envs(variables.to_vec()),
        );
        assert!(
            printed.contains(outcome) && !printed.contains(password),
            "{variables:?}: {printed}"
        );
    };
    let (opens, with_password) = ("outcome: Ok", format!("{words} password={password}"));
    expect(opens, &with_password, &[]);
    assert_eq!(fs::read_dir(&home).unwrap().count(), 0);
    expect("password", &words, &[]);
    expect(opens, &words, &[("PGPASSWORD", password)]);

    let (checks, authority) = (("PGSSLMODE", "verify-full"), setting("REID_POSTGRES_CA"));
    expect("certificate", &with_password, &[checks]);
    expect(opens, &with_password, &[checks, ("PGSSLROOTCERT", &authority)]);
    expect("PGSSLCRL", &with_password, &[("PGSSLCRL", "revoked.pem")]);

    let file = home.path().join("passwords");
    fs::write(&file, format!("127.0.0.1:1:*:*:wrong\n127.0.0.1:{port}:*:reid:{password}\n"))
        .unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o644)).unwrap();
    expect("chmod 600", &words, &[("PGPASSFILE", "passwords")]);
    fs::set_permissions(&file, fs::Permissions::from_mode(0o600)).unwrap();
    expect(opens, &words, &[("PGPASSFILE", "passwords")]);
    fs::rename(file, home.path().join(".pgpass")).unwrap();
    expect(opens, &words, &[]);
}

/// Relays connections to `port`, and swallows all bytes while `hangs` is set.
fn start_relay(port: u16, hangs: Arc<AtomicBool>) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let own_port = listener.local_addr().unwrap().port();
    let relay = move |mut from: TcpStream, mut to: TcpStream| {
        let (hangs, mut bytes) = (hangs.clone(), [0; 4096]);
        thread::spawn(move || {
            while let Ok(count @ 1..) = from.read(&mut bytes) {
                if !hangs.load(Ordering::SeqCst) && to.write_all(&bytes[..count]).is_err() {
                    break;
                }
            }
            to.shutdown(std::net::Shutdown::Both)
        });
    };
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let server = TcpStream::connect(("127.0.0.1", port)).unwrap();
            relay(client.try_clone().unwrap(), server.try_clone().unwrap());
            relay(server, client);
        }
    });
    own_port
}

/// Makes each insertion into `items` keep the server at work for a time.
fn slow_down(sql: &mut Sql, seconds: u32) {
    sql.run(&format!(
        "CREATE FUNCTION slowly() RETURNS trigger LANGUAGE plpgsql
             AS 'BEGIN PERFORM pg_sleep({seconds}); RETURN NULL; END';
         CREATE TRIGGER slowly AFTER INSERT ON items EXECUTE FUNCTION slowly()"
    ));
}

fn await_slow_write(sql: &mut Sql) {
    let schema = &sql.schema;
    sql.await_row(&format!(
        "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND query LIKE '%{schema}%'"
    ));
}

#[test]
#[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server")]
fn a_hung_server_is_given_up_and_used_again_when_it_answers() {
    let (place, hangs) = (Place::server(), Arc::new(AtomicBool::new(false)));
    drop(place.create(euclidean(1)));
    let (url, mut sql) = (place.location(), Sql::at(&place.location()));
    let port = start_relay(port_and_password(&url).0.parse().unwrap(), hangs.clone());
    let gallery = Gallery::open(format!("{url}&port={port}&timeout=2")).unwrap();
    slow_down(&mut sql, 1);
    thread::scope(|scope| {
        let write = scope.spawn(|| gallery.add("lost", &[0.0]));
        await_slow_write(&mut sql);
        hangs.store(true, Ordering::SeqCst);
        let error = write.join().unwrap().unwrap_err().to_string();
        assert!(error.contains("did not answer within 2 s"), "{error}");
    });
    assert!(gallery.len().unwrap_err().to_string().contains("did not answer"));
    hangs.store(false, Ordering::SeqCst);
    assert_eq!(gallery.len().unwrap(), 0);
}

#[test]
#[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server")]
fn a_long_job_outlasts_the_deadline_and_so_does_the_writer_behind_it() {
    let place = Place::server();
    drop(place.create(euclidean(1)));
    let mut sql = Sql::at(&place.location());
    let gallery = Gallery::open(format!("{}&timeout=2", place.location())).unwrap();
    slow_down(&mut sql, 5);
    thread::scope(|scope| {
        scope.spawn(|| gallery.add("slow", &[0.0]).unwrap());
        await_slow_write(&mut sql);
        assert!(gallery.remove("slow").unwrap());
    });
}

#[test]
#[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server")]
fn a_statement_stops_when_it_is_cancelled() {
    let (place, token) = (Place::server(), CancelToken::new());
    let (gallery, mut sql) = (place.create(euclidean(1)), Sql::at(&place.location()));
    slow_down(&mut sql, 3600);
    let watched = gallery.clone().with_context(Context::new().with_cancel_token(token.clone()));
    let write = thread::spawn(move || watched.add("never", &[0.0]));
    await_slow_write(&mut sql);
    token.cancel();
    assert_eq!(write.join().unwrap().unwrap_err().kind(), ErrorKind::Cancelled);
    assert!(!gallery.remove("never").unwrap());
}

#[test]
#[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server")]
fn threads_share_a_limited_number_of_connections() {
    let (place, name) = (Place::server(), fresh_name());
    let url = format!("{}&connections=2&application_name={name}", place.location());
    let gallery = &Gallery::create(url, euclidean(1)).unwrap();
    thread::scope(|scope| {
        for writer in 0..8 {
            scope.spawn(move || {
                (0..5).for_each(|key| {
                    assert_eq!(gallery.add(format!("{writer} {key}"), &[0.0]).unwrap().added(), 1)
                })
            });
        }
    });
    let sessions = format!("SELECT pid FROM pg_stat_activity WHERE application_name = '{name}'");
    assert!(matches!(Sql::at(&place.location()).texts(&sessions).len(), 1 | 2));
    assert_eq!(gallery.len().unwrap(), 40);
}

#[test]
#[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server")]
fn a_refusal_keeps_the_drivers_error_as_its_source() {
    let place = Place::server();
    let error = Gallery::open(format!("{}&password=wrong", place.location())).unwrap_err();
    let cause: &postgres::Error = error.source().unwrap().downcast_ref().unwrap();
    assert_eq!(cause.code(), Some(&postgres::error::SqlState::INVALID_PASSWORD));
}
