//! The page says that nothing is wrong only when it knows so.

use crate::chromium::Browser;
use crate::scenes::{crash, member, ready, silent_node, watching};
use crate::support::{ApiServer, Exporter, Fault, Verb};

const ALL_CLEAR: &str = "nothing is wrong now";
const TARGETS: [&str; 7] = [
    "",
    "?namespace=shop",
    "?workload=web",
    "?pod=web-0",
    "?node=node-1",
    "?q=web",
    "?section=problems",
];

fn healthy_cluster() -> ApiServer {
    let api = ApiServer::start();
    api.put(ready(&member("web", 0)));
    api
}

#[track_caller]
fn assert_unknown(browser: &Browser, target: &str) {
    browser.open(target);
    browser.assert_says("#verdict", "unknown: cannot see");
    browser.assert_says("title", "unknown");
    browser.assert_says("#problems", "Unknown");
    let page = browser.text("body");
    for claim in [ALL_CLEAR, "o pod fits", "no pod", "No problem"] {
        assert!(!page.contains(claim), "{target} says {claim:?}: {page}");
    }
}

#[test]
fn every_address_is_unknown_before_the_first_list() {
    let api = healthy_cluster();
    api.script(Verb::List, "pods", [Fault::Hang]);
    api.script(Verb::StreamingList, "pods", [Fault::Hang]);
    let exporter = Exporter::start(&mut api.command(&[]));
    let browser = Browser::at(&exporter);
    for target in TARGETS {
        assert_unknown(&browser, target);
    }
    browser.assert_says("#blind", "pods: not listed yet");
}

#[test]
fn every_address_is_unknown_while_pods_are_not_watched_and_what_was_wrong_is_remembered() {
    let api = healthy_cluster();
    crash(&api, &member("db", 0), 3);
    let exporter = watching(&api);
    let browser = Browser::at(&exporter);
    browser.open("");
    browser.assert_says("#verdict", "1 workload down");

    api.refuse("pods", 503);
    exporter.reaches("exporter_watch_up{resource=\"pods\"} 0");
    for target in TARGETS {
        assert_unknown(&browser, target);
    }
    browser.open("");
    browser.screenshot("lost-watch");
    browser.assert_says("#contents", "Wrong now ? Pods ?");
    browser.assert_says("#last-seen", "down crash shop statefulset/db");

    browser.open("?workload=web");
    api.allow("pods");
    browser.refresh_until("#verdict", ALL_CLEAR);
}

#[test]
fn a_failing_watch_of_any_kind_is_no_all_clear_and_a_missing_optional_right_is_no_alarm() {
    let api = healthy_cluster();
    api.refuse("jobs", 403);
    let exporter = api.exporter(&[]);
    let browser = Browser::at(&exporter);
    browser.open("?workload=web");
    for (resource, status) in [("events", 403), ("nodes", 500)] {
        browser.refresh_until("#verdict", ALL_CLEAR);
        assert!(browser.texts(".notice").is_empty());
        browser.assert_says("#watches", "Grant list and watch on jobs");
        api.refuse(resource, status);
        exporter.reaches(&format!("exporter_watch_up{{resource=\"{resource}\"}} 0"));
        assert_unknown(&browser, "?workload=web");
        api.allow(resource);
    }
}

#[test]
fn one_namespaces_watch_blinds_only_the_addresses_that_need_it() {
    let api = healthy_cluster();
    api.refuse("bank/pods", 503);
    let exporter = Exporter::start(&mut api.command(&["--namespaces=shop,bank"]));
    let browser = Browser::at(&exporter);
    browser.open("?namespace=shop");
    browser.refresh_until("#verdict", ALL_CLEAR);
    for target in [
        "",
        "?namespace=bank",
        "?namespace=shop,bank",
        "?workload=web",
    ] {
        assert_unknown(&browser, target);
    }
    browser.assert_says("#blind", "pods in namespace bank");
    browser.open("?namespace=shop,zoo");
    browser.assert_says(".notice", "does not watch namespace “zoo”");
    assert!(!browser.text("body").contains(ALL_CLEAR));
}

#[test]
fn an_open_page_takes_its_all_clear_back_when_the_exporter_is_gone() {
    let api = healthy_cluster();
    let mut exporter = watching(&api);
    let browser = Browser::at(&exporter);
    browser.open("?refresh=off");
    browser.assert_says("#verdict", ALL_CLEAR);
    exporter.process.terminate();
    browser.refresh_until("#verdict", "unknown: no answer from the exporter since");
    browser.screenshot("unreachable");
    assert!(browser.text("title").starts_with("unknown"));
    browser.assert_says("#held", "does not answer: the tables are from");
}

#[test]
fn a_lost_node_is_no_all_clear_even_while_its_pods_still_seem_ready() {
    let api = healthy_cluster();
    api.put(silent_node("node-1"));
    let exporter = watching(&api);
    let browser = Browser::at(&exporter);
    for target in ["", "?node=node-1", "?workload=web"] {
        browser.open(target);
        browser.assert_says("#verdict", "1 node lost");
        browser.assert_says("#problems", "node node-1 has been lost for");
    }
}

#[test]
fn a_pod_that_cannot_be_read_is_no_all_clear_for_its_namespace() {
    let api = healthy_cluster();
    api.put(ready(&member("ledger", 0)).set("metadata.namespace", "bank"));
    let exporter = watching(&api);
    let crashed = member("web", 0).exited(0, 3);
    api.put(crashed.set("status.containerStatuses.0.restartCount", "many"));
    exporter.reaches("exporter_unreadable_total 1");
    let browser = Browser::at(&exporter);
    for target in TARGETS.into_iter().chain(["?pod=never-read"]) {
        browser.open(target);
        browser.assert_says("#verdict", "unknown: cannot read every pod");
        browser.assert_says(".notice", "The state of 1 pod could not be read");
        let page = browser.text("body");
        for claim in [ALL_CLEAR, "no pod", "No problem"] {
            assert!(!page.contains(claim), "{target} says {claim:?}: {page}");
        }
    }
    browser.screenshot("unreadable");
    browser.open("?namespace=bank");
    browser.assert_says("#verdict", ALL_CLEAR);
}
