//! Encryption, with the certificates and the rules of `.ci/postgres`.

use std::path::Path;

use reid::Gallery;

use crate::connections::restart_server;
use crate::support::{Place, Sql, euclidean, fresh_url, servers_alone, setting};

fn file(name: &str) -> String {
    Path::new(&setting("REID_POSTGRES_CA")).with_file_name(name).display().to_string()
}

/// Opens with `settings`, and expects success or else a message with `refusal` in it.
#[track_caller]
fn expect(url: &str, settings: &str, refusal: Option<&str>) {
    match (Gallery::open(format!("{url}&{settings}")), refusal) {
        (Ok(_), None) => {}
        (Err(error), Some(refusal)) if error.to_string().contains(refusal) => {}
        (outcome, _) => panic!("{settings}: {outcome:?}"),
    }
}

#[test]
#[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server")]
fn each_mode_checks_what_it_does_in_libpq() {
    let place = Place::server();
    drop(place.create(euclidean(2)));
    let (url, [ours, other]) = (place.location(), ["ca.pem", "self-signed.pem"].map(file));
    let misnamed = "host=localhost&hostaddr=127.0.0.1";
    for (settings, refusal) in [
        ("sslmode=disable".to_owned(), None),
        ("sslmode=require".to_owned(), None),
        (format!("sslmode=require&sslrootcert={other}"), Some("certificate")),
        ("sslmode=verify-full".to_owned(), Some("certificate")),
        (format!("sslmode=verify-full&sslrootcert={ours}"), None),
        (format!("sslmode=verify-full&sslrootcert={ours}&{misnamed}"), Some("localhost")),
        (format!("sslmode=verify-ca&sslrootcert={ours}&{misnamed}"), None),
        (format!("sslmode=verify-ca&sslrootcert={other}"), Some("certificate")),
        ("sslmode=verify-ca".to_owned(), Some("sslrootcert")),
        (format!("sslrootcert={ours}"), None),
        (format!("sslrootcert={ours}&{misnamed}"), Some("weaker `sslmode`")),
        ("sslmode=verify".to_owned(), Some("sslmode")),
    ] {
        expect(&url, &settings, refusal);
    }
}

#[test]
#[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server")]
fn a_server_can_demand_encryption_or_a_certificate() {
    let place = Place::server();
    drop(place.create(euclidean(2)));
    let url = place.location();
    Sql::at(&url).run(
        "DROP ROLE IF EXISTS encrypted, certified;
         CREATE ROLE encrypted LOGIN PASSWORD 'x' IN ROLE pg_read_all_data;
         CREATE ROLE certified LOGIN IN ROLE pg_read_all_data",
    );
    expect(&url, "user=encrypted&password=x&sslmode=disable", Some("no encryption"));
    expect(&url, "user=encrypted&password=x&sslmode=allow", None);
    expect(&url, "user=certified&sslmode=require", Some("certificate"));
    let [certificate, key] = ["client.pem", "client.key"].map(file);
    expect(&url, &format!("user=certified&password=&sslcert={certificate}&sslkey={key}"), None);
}

/// Has the server show another certificate, until it is dropped.
struct Showing<'a>(&'a str);

impl Showing<'_> {
    fn show(&self, name: &str) {
        let mut sql = Sql::at(self.0);
        sql.run(&format!("ALTER SYSTEM SET ssl_cert_file = '{}.pem'", file(name)));
        sql.run(&format!("ALTER SYSTEM SET ssl_key_file = '{}.key'", file(name)));
        restart_server();
    }
}

impl Drop for Showing<'_> {
    fn drop(&mut self) {
        self.show("server");
    }
}

#[test]
#[cfg_attr(not(postgres_server), ignore = "set REID_POSTGRES_URL to a server")]
fn the_certificates_of_postgresqls_manual_work_or_are_explained() {
    let _alone = servers_alone();
    let url = fresh_url("REID_POSTGRES_URL");
    drop(Gallery::create(&url, euclidean(2)).unwrap());
    let server = Showing(&url);
    let full = |root| {
        format!("host=localhost&hostaddr=127.0.0.1&sslmode=verify-full&sslrootcert={}", file(root))
    };

    server.show("self-signed");
    expect(&url, "sslmode=require", None);
    expect(&url, &full("self-signed.pem"), None);
    expect(&url, &(full("self-signed.pem") + "&host=other"), Some("not valid for other"));
    expect(&url, &full("ca.pem"), Some("sslrootcert"));

    server.show("plain");
    expect(&url, "sslmode=require", None);
    expect(&url, &full("plain.pem"), None);
    // From OpenSSL 3.2 on, even this certificate is of version 3.
    if let Err(error) = Gallery::open(format!("{url}&{}", full("ca.pem"))) {
        assert!(
            error.to_string().contains("version 1") && error.to_string().contains("openssl x509"),
            "{error}"
        );
    }
}
