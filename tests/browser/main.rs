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

/// The document that Chromium makes of an address.
fn visit(exporter: &Exporter, query: &str) -> String {
    let profile = TempDir::new().unwrap();
    let address = format!("http://{}/{query}", exporter.address);
    let mut browser = chromium(&profile, &["--dump-dom", &address]);
    browser.stdout.wait_for("</html>");
    assert!(browser.wait().success());
    browser.stdout.all().join("\n")
}

fn section<'a>(page: &'a str, id: &str) -> &'a str {
    let (_, rest) = page.split_once(&format!("<section id=\"{id}\">")).unwrap();
    rest.split_once("</section>").unwrap().0
}

/// Where the first link whose text ends so leads.
#[track_caller]
fn link(html: &str, text: &str) -> String {
    let (before, _) = html.split_once(&format!("{text}</a>")).unwrap();
    let (_, target) = before.rsplit_once("href=\"").unwrap();
    target.split_once('"').unwrap().0.replace("&amp;", "&")
}

#[test]
fn the_page_shows_watches_failures_problems_and_transitions_as_text() {
    let (_api, exporter) = troubled_cluster();
    let page = visit(&exporter, "?node=node-1,%22%3E%3Cimg+src%3Dx%3E");
    for (id, expected) in [
        (
            "problems",
            "app crashed 3 times in a row: code 137, cause oom",
        ),
        ("problems", "blocked by containers"),
        (
            "failures",
            "<tbody><tr><td>3</td><td><strong>oom</strong></td><td>137</td>",
        ),
        ("nodes", "node-1"),
        ("transitions", "&lt;img src=x onerror="),
        ("transitions", "code 137 (SIGKILL), cause oom"),
        ("watches", "events in all namespaces: forbidden"),
    ] {
        assert!(
            section(&page, id).contains(expected),
            "{id} lacks {expected} in {page}"
        );
    }
    assert!(page.find("blind: 1 of 2").unwrap() < page.find("<section").unwrap());
    assert!(page.contains("<title>kube-lifecycle-exporter</title>"));
    assert!(!page.contains("<img") && !page.contains("<script"));
    assert!(!page.contains("//"), "the page names another host: {page}");
}

#[test]
fn links_lead_from_a_group_to_each_of_its_pods_and_their_transitions() {
    let (api, exporter) = troubled_cluster();
    for number in 0..40 {
        let replica = Pod::new(&format!("shard-{number}")).owned_by("StatefulSet", "shard");
        api.put(replica.waiting("InvalidImageName"));
    }
    exporter.reaches("containers_waiting 40");

    let front = visit(&exporter, "");
    assert_eq!(section(&front, "problems").matches("shard-").count(), 1);
    let workload = visit(&exporter, &link(section(&front, "problems"), "+39"));
    assert_eq!(section(&workload, "problems").matches("shard-").count(), 30);
    assert!(section(&workload, "transitions").contains("shard-39"));
    assert!(!workload.contains("web-1"));
    let all = visit(&exporter, &link(section(&workload, "problems"), "show all"));
    assert_eq!(section(&all, "problems").matches("shard-").count(), 40);
    assert_eq!(link(&all, "show everything"), "?");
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
