//! The page keeps itself current, and leaves its reader's place alone.

use serde_json::json;

use crate::chromium::Browser;
use crate::scenes::{crash, member, ready, watching};
use crate::support::ApiServer;

const POD: &str = "tbody tr:nth-child(60) .pod a";

fn long_table() -> ApiServer {
    let api = ApiServer::start();
    for number in 100..200 {
        crash(&api, &member(&format!("app{number}"), 0), 1);
    }
    api
}

#[test]
fn a_selected_name_keeps_its_rows_scroll_and_focus_while_the_verdict_goes_on() {
    let api = long_table();
    let exporter = watching(&api);
    let browser = Browser::at(&exporter);
    browser.open("?section=problems");
    browser.eval(&format!(
        "document.querySelector({POD:?}).scrollIntoView({{block: 'center'}})"
    ));
    browser.drag_over(POD);
    let name = browser.text(POD);
    let place =
        || browser.eval("[getSelection().toString(), scrollY, document.activeElement.innerText]");
    let (before, rows) = (place(), browser.texts("tbody tr"));
    assert_eq!([&before[0], &before[2]], [&name, &name]);
    assert!(before[1].as_f64().unwrap() > 0.0);

    crash(&api, &member("worst", 0), 5);
    browser.wait_for("#verdict", "101 workloads down");
    assert_eq!((place(), browser.texts("tbody tr")), (before, rows));
    browser.assert_says("#held", "Held while text is selected");

    // With the selection gone, a new row comes in above, and the focused one stays where it is.
    let top = || browser.eval("Math.round(document.activeElement.getBoundingClientRect().top)");
    let top_before = top().as_i64().unwrap();
    browser.eval("getSelection().empty()");
    browser.refresh_until("tbody tr:first-child", "worst-0");
    assert_eq!(browser.eval("document.activeElement.innerText"), name);
    assert!(top().as_i64().unwrap().abs_diff(top_before) <= 1);
}

#[test]
fn a_pause_holds_the_tables_and_a_refresh_ends_up_as_a_new_visit_would() {
    let api = ApiServer::start();
    api.put(ready(&member("web", 0)));
    let exporter = watching(&api);
    let browser = Browser::at(&exporter);
    browser.open("");
    browser.assert_says("title", "nothing is wrong now");
    browser.eval("document.getElementById('pause').click()");
    browser.type_into("[type=search]", "half a na");

    crash(&api, &member("db", 0), 2);
    exporter.reaches("container_exits_total 2");
    browser.refresh_until("#verdict", "1 workload down");
    assert_eq!(browser.text("title"), "1 down · kube-lifecycle-exporter");
    browser.assert_says("#held", "Paused: the tables are from");
    assert!(!browser.text("main").contains("db-0"));

    browser.eval("document.getElementById('pause').click()");
    browser.wait_for("#problems", "db-0");
    crash(&api, &member("mail", 0), 3);
    api.delete(member("db", 0).exited(1, 3));
    exporter.reaches("container_exits_total 5\npod_deletions_total 1");
    browser.refresh_until("#transitions", "deleted");
    assert_eq!(browser.eval("document.activeElement.value"), "half a na");
    let others = "performance.getEntriesByType('resource').filter(it => it.name != location.href)";
    assert_eq!(browser.eval(&format!("{others}.length")), 0);

    let shape = || {
        let elements = "[...document.querySelectorAll('main *')]";
        let parts = "[it.tagName, it.id, it.className, it.href && it.href + it.innerText]";
        browser.eval(&format!("{elements}.map(it => {parts}.join())"))
    };
    let patched = shape();
    browser.open("");
    assert_eq!(patched, shape());
}

#[test]
fn without_its_script_the_page_shows_searches_reloads_and_pauses() {
    let api = long_table();
    let exporter = watching(&api);
    let browser = Browser::at(&exporter);
    browser.command(
        "Emulation.setScriptExecutionDisabled",
        json!({"value": true}),
    );
    browser.open("");
    browser.assert_says("#problems", "app100-0");
    browser.type_into("[type=search]", "APP177");
    browser.press_enter();
    browser.wait_for("#filters", "APP177");
    assert_eq!(browser.texts("#problems td.pod"), ["app177-0"]);

    let reloads = || browser.eval("document.querySelector('meta[http-equiv=refresh]') != null");
    assert_eq!(reloads(), true);
    browser.follow("header", "Pause");
    assert_eq!(reloads(), false);
    browser.assert_says("#filters", "APP177");
}

#[test]
fn the_next_page_of_transitions_goes_on_where_the_last_ended() {
    let api = long_table();
    let exporter = watching(&api);
    for number in 0..100 {
        crash(&api, &member(&format!("early{number}"), 0), 1);
    }
    exporter.reaches("container_exits_total 100");
    let browser = Browser::at(&exporter);
    let rows = || {
        let ids = browser.eval("[...document.querySelectorAll('tbody tr')].map(row => row.id)");
        serde_json::from_value::<Vec<String>>(ids).unwrap()
    };
    browser.open("?section=transitions&page=2&refresh=off");
    let expected = rows();
    assert!(expected.len() >= 100);

    browser.open("?section=transitions&refresh=off");
    for number in 0..40 {
        crash(&api, &member(&format!("late{number}"), 0), 1);
    }
    exporter.reaches("container_exits_total 140");
    browser.follow(".pager", "next");
    assert_eq!(rows(), expected);
}

#[test]
fn the_next_page_of_problems_goes_on_where_the_last_ended_though_worse_ones_have_come() {
    let api = ApiServer::start();
    for number in 100..350 {
        crash(&api, &member(&format!("app{number}"), 0), 1);
    }
    let exporter = watching(&api);
    let browser = Browser::at(&exporter);
    browser.open("?section=problems&refresh=off");
    let first = browser.texts("td.pod");
    crash(&api, &member("worst", 0), 5);
    exporter.reaches("container_exits_total 5");

    browser.follow(".pager", "next");
    browser.assert_says(".pager", "Rows 201 to 251 of 251");
    let second = browser.texts("td.pod");
    assert!(second.iter().all(|pod| !first.contains(pod)), "{second:?}");
    assert_eq!(second[50], "worst-0");
    browser.follow(".pager", "previous");
    assert_eq!(browser.texts("td.pod")[0], "worst-0");
}
