//! The status page, in Chromium.

#[path = "../support/mod.rs"]
mod support;

use std::io::{BufReader, Write};
use std::net::TcpListener;
use std::process::Command;
use std::sync::mpsc;
use std::time::Duration;

use support::objects::Pod;
use support::{ApiServer, Exporter, Process, http_get, request_head};
use tempfile::TempDir;

/// It can resolve no name, so it reaches nothing but the address it is given.
fn chromium(profile: &TempDir, arguments: &[&str]) -> Process {
    let mut command = Command::new("chromium");
    command.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
    ]);
    command.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--no-proxy-server",
    ]);
    command.arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    command.arg(format!("--user-data-dir={}", profile.path().display()));
    // Chromium refuses to start as root with its sandbox.
    if Command::new("id").arg("-u").output().unwrap().stdout == b"0\n" {
        command.arg("--no-sandbox");
    }
    Process::spawn(command.args(arguments))
}

fn troubled_cluster() -> (ApiServer, Exporter) {
    let api = ApiServer::start();
    api.refuse("events", 403);
    let exporter = api.exporter(&[]);
    let web = Pod::new("web-1").owned_by("StatefulSet", "web");
    (0..3).for_each(|run| api.put(web.exited(run, 137)));
    api.put(Pod::new("<img src=x onerror=\"document.title='owned'\">").exited(0, 3));
    api.put(Pod::new("hung").running(0).terminating(-90));
    exporter.reaches("container_exits_total 4\npods_terminating 1");
    (api, exporter)
}

#[test]
fn the_page_shows_watches_failures_stuck_pods_and_transitions_as_text() {
    let (_api, exporter) = troubled_cluster();
    let profile = TempDir::new().unwrap();
    let mut browser = chromium(
        &profile,
        &["--dump-dom", &format!("http://{}/", exporter.address)],
    );
    browser.stdout.wait_for("</html>");
    assert!(browser.wait().success());
    let page = browser.stdout.all().join("\n");
    for (section, expected) in [
        (
            "watches",
            "down: cannot list and watch events in all namespaces: forbidden",
        ),
        (
            "failures",
            "<tbody><tr><td>3</td><td>shop</td><td>statefulset/web</td><td>app</td><td>137</td><td>oom</td><td>web-1</td>",
        ),
        (
            "stuck",
            "<td>hung</td><td>node-1</td><td>terminating, overdue</td>",
        ),
        ("latest", "<td>&lt;img src=x onerror="),
        ("latest", "code 137 (SIGKILL), cause oom"),
    ] {
        let rest = page
            .split_once(&format!("<section id=\"{section}\">"))
            .unwrap()
            .1;
        assert!(
            rest.split_once("</section>").unwrap().0.contains(expected),
            "{section} lacks {expected} in {page}"
        );
    }
    assert!(page.contains("<title>kube-lifecycle-exporter</title>") && !page.contains("<img"));
    assert!(!page.contains("//"), "the page names another host: {page}");
}

#[test]
fn the_page_reloads_itself_and_asks_for_nothing_else() {
    let (_api, exporter) = troubled_cluster();
    // Stands between the two, to see what the browser asks for.
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", proxy.local_addr().unwrap());
    let (asked, paths) = mpsc::channel();
    let upstream = exporter.address.clone();
    std::thread::spawn(move || {
        for mut stream in proxy.incoming().flatten() {
            let head = request_head(BufReader::new(&stream));
            let Some(path) = head.first().and_then(|line| line.split(' ').nth(1)) else {
                continue;
            };
            let _ = asked.send(path.to_owned());
            let page = http_get(&format!("http://{upstream}{path}"), &[])
                .unwrap()
                .text();
            let _ = write!(
                stream,
                "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nConnection: close\r\n\r\n{page}"
            );
        }
    });
    let profile = TempDir::new().unwrap();
    // With a debugging port, a headless browser stays open.
    let mut browser = chromium(&profile, &["--remote-debugging-port=0", &url]);
    let requests = [(); 2].map(|()| paths.recv_timeout(Duration::from_secs(60)).ok());
    browser.terminate();
    assert_eq!(requests, [Some("/".to_owned()), Some("/".to_owned())]);
}
