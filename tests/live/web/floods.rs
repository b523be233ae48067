//! Clients that never finish, never read or never give up stall neither the counting nor a scrape.

use std::collections::BTreeSet;
use std::io::{BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use flate2::read::GzDecoder;

use super::{Setup, TLS, basic, users};
use crate::support::objects::Pod;
use crate::support::{ApiServer, Exporter, Metrics, eventually, request_head};

const PATIENCE: Duration = Duration::from_secs(60);

fn send(exporter: &Exporter, bytes: &[u8]) -> TcpStream {
    let mut stream = TcpStream::connect(&exporter.address).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream.write_all(bytes).unwrap();
    stream
}

fn read_body(stream: TcpStream) -> Vec<u8> {
    let mut input = BufReader::new(stream);
    assert_eq!(request_head(&mut input)[0], "HTTP/1.0 200 OK");
    let mut body = Vec::new();
    input.read_to_end(&mut body).unwrap();
    body
}

/// Whether a 401 has come on this connection by now.
fn was_checked(stream: &TcpStream) -> bool {
    stream.set_nonblocking(true).unwrap();
    let mut start = [0; 12];
    stream.peek(&mut start).is_ok() && start == *b"HTTP/1.0 401"
}

#[test]
fn stalled_scrapers_share_their_answers_so_the_next_does_not_wait_for_each() {
    let api = ApiServer::start();
    let exporter = api.exporter(&[]);
    (0..100).for_each(|number| api.put(Pod::new(&format!("web{number}")).exited(0, 3)));
    exporter.reaches("container_exits_total 100");

    let request = b"GET /metrics HTTP/1.0\r\nAccept-Encoding: gzip\r\n\r\n";
    let mut stalled: Vec<_> = (0..100).map(|_| send(&exporter, b"")).collect();
    for stream in &mut stalled {
        stream.write_all(request).unwrap();
    }
    exporter.metrics().assert("container_exits_total 100");

    // Making an answer takes processor time, which the next one reports. So no two are equal.
    let answers: BTreeSet<_> = stalled.into_iter().map(read_body).collect();
    assert!(answers.len() <= 20, "{} answers were made", answers.len());
    for gzipped in answers {
        let text = std::io::read_to_string(GzDecoder::new(gzipped.as_slice())).unwrap();
        Metrics::parse(&text).assert("container_exits_total 100");
    }
}

#[test]
fn unfinished_handshakes_stall_nothing() {
    let setup = Setup::new(TLS);
    let exporter = setup.exporter();
    let get = |path| setup.client().get(&exporter.address, path, &[]).unwrap();
    eventually(PATIENCE, || match get("/readyz").status {
        200 => Ok(()),
        status => Err(format!("/readyz gives {status}")),
    });

    let start_of_a_hello = [0x16, 3, 1, 2, 0, 1];
    let _unfinished: Vec<_> = (0..400)
        .map(|_| send(&exporter, &start_of_a_hello))
        .collect();
    setup.api.put(Pod::new("web").exited(0, 3));
    assert_eq!(get("/livez").status, 200);
    eventually(PATIENCE, || {
        Metrics::parse(&get("/metrics").text()).check("container_exits_total 1")
    });
}

#[test]
fn wrong_passwords_wait_while_counts_probes_and_a_known_scraper_go_on() {
    let setup = Setup::new(&users(&[("prometheus", "right")]));
    let exporter = setup.exporter().ready();
    let right = basic("prometheus", "right");
    let scrape = || {
        Metrics::parse(
            &exporter
                .get("/metrics", &[("Authorization", &right)])
                .text(),
        )
    };
    scrape().assert("exporter_build_info 1");

    let guess = |number: u32| {
        let wrong = basic("prometheus", &number.to_string());
        let request = format!("GET /metrics HTTP/1.0\r\nAuthorization: {wrong}\r\n\r\n");
        send(&exporter, request.as_bytes())
    };
    let guesses: Vec<_> = (0..400).map(guess).collect();
    setup.api.put(Pod::new("web").exited(0, 3));
    assert_eq!(exporter.get("/livez", &[]).status, 200);
    eventually(PATIENCE, || scrape().check("container_exits_total 1"));
    let checked = guesses.iter().filter(|guess| was_checked(guess)).count();
    assert!(checked < 200, "{checked} guesses went before the scrape");
}
