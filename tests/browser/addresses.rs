//! Links and searches keep the filters, and a wrong address says what is wrong with it.

use crate::chromium::Browser;
use crate::scenes::{crash, member, ready, watching};
use crate::support::{ApiServer, temporary_file};

#[test]
fn a_wrong_address_says_what_is_wrong_and_leads_on() {
    let api = ApiServer::start();
    api.put(ready(&member("web", 0)));
    api.put(ready(&member("ledger", 0)).set("metadata.namespace", "bank"));
    let exporter = watching(&api);
    let browser = Browser::at(&exporter);
    for (target, complaint, link, then) in [
        (
            "?section=pods&page=9",
            "There is no page 9: this table has 1 page",
            "Go to the last",
            "web-0",
        ),
        (
            "?section=transitions&before=1",
            "No older transitions",
            "Go to the newest",
            "Latest",
        ),
        (
            "?section=pods&cursor=abc-200",
            "The rows of this page are gone",
            "Go to the first",
            "web-0",
        ),
        (
            "?namespace=shop,bnak",
            "No pod fits namespace “bnak”",
            "bank",
            "namespace shop, bank",
        ),
        (
            "?workload=web,sts/legder",
            "No pod fits workload “sts/legder”",
            "ledger",
            "ledger-0",
        ),
        (
            "?pod=web-0,wbe-0",
            "There is no pod “wbe-0”",
            "web-0",
            "web-0",
        ),
        (
            "?node=node1",
            "No pod fits node “node1”",
            "node-1",
            "ledger-0",
        ),
        (
            "?namespace=shop&q=ledger",
            "The other filters leave nothing",
            "Show it without them",
            "ledger-0",
        ),
        (
            "?namspace=bank",
            "did you mean namespace?",
            "Go to the status page",
            "namespace bank",
        ),
        (
            "?pod=web-0&page=x",
            "page must be a number",
            "Go to the status page",
            "pod web-0",
        ),
        (
            "status/of/web",
            "Not Found",
            "Go to the status page",
            "Wrong now",
        ),
    ] {
        browser.open(target);
        browser.assert_says(".notice", complaint);
        assert!(
            !browser.text("body").contains("nothing is wrong"),
            "{target}"
        );
        if target.contains("bnak") {
            browser.screenshot("misspelt");
        }
        browser.follow("body", link);
        browser.assert_says("main", then);
        browser.assert_says("#verdict", "nothing is wrong now");
    }
    browser.open("?namespace=shop&workload=web&pod=web-9");
    assert_eq!(browser.texts(".notice").len(), 1);
    browser.open("?ns=bank");
    browser.assert_says(".notice", "“ns”, which narrows nothing");
    browser.open("?namespace=shop&workload=web&ns=bank");
    browser.assert_says("#verdict", "part of the address was ignored");
}

#[test]
fn every_link_of_a_table_and_the_search_keep_the_filter() {
    let api = ApiServer::start();
    let exporter = watching(&api);
    for number in 0..80 {
        let node = format!("node-{}", number % 2);
        crash(&api, &member("web", number).set("spec.nodeName", node), 1);
    }
    crash(&api, &member("db", 0), 1);
    exporter.reaches("container_exits_total 81");
    let browser = Browser::at(&exporter);
    browser.open("?node=node-1");
    let links = "[...document.querySelectorAll('section a, #contents a')]";
    let dropping = format!("{links}.filter(a => !a.search.includes('node=node-1')).length");
    assert_eq!(browser.eval(&dropping), 0);

    browser.follow("#problems", "+39");
    browser.assert_says("#filters", "workload statefulset/web✕ node node-1");
    assert_eq!(browser.texts("#pods td.node"), ["node-1"; 40]);

    browser.type_into("[type=search]", "pod/web-7");
    browser.press_enter();
    browser.wait_for("#filters", "node node-1✕ search pod/web-7");
    let found = ["web-7", "web-71", "web-73", "web-75", "web-77", "web-79"];
    assert_eq!(browser.texts("#pods td.pod"), found);

    browser.follow("#pods", "web-73");
    assert_eq!(browser.texts("#pods td.pod"), ["web-73"]);
    browser.follow("#filters", "statefulset/web");
    assert_eq!(browser.texts(".chip b"), ["shop", "statefulset/web"]);
    browser.assert_says("#pods", "The first 30 of 80");
}

#[test]
fn a_port_that_needs_a_token_says_where_a_browser_can_go() {
    let api = ApiServer::start();
    let token = temporary_file("a-token-that-no-browser-sends");
    let exporter = api.exporter(&[&format!("--auth-token-file={}", token.path().display())]);
    let browser = Browser::at(&exporter);
    browser.open("?namespace=shop");
    browser.screenshot("no-token");
    browser.assert_says(".notice", "Unauthorized: a valid bearer token is needed");
    browser.assert_says(".notice", "kubectl port-forward to port 8081");
    assert_eq!(
        browser.eval("document.querySelector('a').search"),
        "?namespace=shop"
    );

    let [page, line] = ["text/html", "*/*"].map(|types| exporter.get("/", &[("Accept", types)]));
    for reply in [&page, &line] {
        assert_eq!(reply.status, 401);
        assert_eq!(reply.headers["www-authenticate"], "Bearer");
    }
    assert!(page.headers.contains_key("content-security-policy"));
    assert_eq!(line.text(), "a valid bearer token is needed\n");
}
