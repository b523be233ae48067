//! The status page's addresses, through `/status.json`. tests/browser looks at the page itself.

use serde_json::{Value, json};

use super::{ready, rows, troubled_cluster, unschedulable};
use crate::support::objects::Pod;
use crate::support::{ApiServer, Exporter};

#[track_caller]
fn ask(exporter: &Exporter, query: &str) -> Value {
    let reply = exporter.get(&format!("/status.json?{query}"), &[]);
    assert_eq!(reply.headers["content-type"], "application/json");
    serde_json::from_slice(&reply.body).unwrap()
}

#[test]
fn the_address_narrows_every_section() {
    let api = troubled_cluster();
    let exporter = api.exporter(&[]);
    let on_node_2 = Pod::new("late").set("spec.nodeName", "node-2");
    api.put(on_node_2.exited(0, 9));
    exporter.reaches("container_exits_total 1");

    let web = ask(&exporter, "namespace=shop&workload=statefulset%2Fweb");
    assert_eq!(rows(&web["problems"], &["pod"]), ["web-2", "web-1"]);
    assert_eq!(web["transitions"], serde_json::json!([]));
    let far = ask(
        &exporter,
        "namespace=far&from=a-proxy&code=1&session=2&refresh=5s",
    );
    assert_eq!(rows(&far["failures"], &["pod", "exit_code"]), ["away 1"]);
    let pod = ask(&exporter, "pod=web-2");
    assert_eq!(rows(&pod["problems"], &["pod"]), ["web-2"]);
    let node = ask(&exporter, "node=node-2");
    assert_eq!(rows(&node["problems"], &["pod"]), ["web-2", "late"]);
    assert!(rows(&node["transitions"], &["pod", "transition"]).contains(&"late exited".into()));
}

#[test]
fn a_crash_loop_leads_any_number_of_older_pods_and_every_row_can_be_reached() {
    let api = ApiServer::start();
    for number in 0..450 {
        api.put(unschedulable(&Pod::new(&format!("waits-{number}"))));
    }
    api.put(Pod::new("loop").exited(5, 3));
    let exporter = api.exporter(&[]);

    let top = ask(&exporter, "");
    assert_eq!(top["totals"]["problems"], 451);
    assert_eq!(rows(&top["problems"], &["pod"]).len(), 30);
    assert_eq!(top["problems"][0]["pod"], "loop");
    let mut pods = Vec::new();
    for page in ["1", "2", "3", "4", "18446744073709551615"] {
        let found = ask(&exporter, &format!("section=problems&page={page}"));
        pods.extend(rows(&found["problems"], &["pod"]));
    }
    assert_eq!(pods.len(), 451);
    assert_eq!(
        std::collections::HashSet::<String>::from_iter(pods).len(),
        451
    );
}

#[test]
fn next_gives_each_row_once_while_the_ranking_changes() {
    let tables = [
        ("problems", "problems", "workload"),
        ("pods", "pod_list", "workload"),
        ("failures", "failures", "workload"),
        ("nodes", "nodes", "node"),
    ];
    let pod = |name: &str| {
        let member = Pod::new(&format!("{name}-0")).owned_by("StatefulSet", name);
        member.set("spec.nodeName", name)
    };
    let names: Vec<_> = (100..350).map(|number| format!("app{number}")).collect();
    let api = ApiServer::start();
    let exporter = api.exporter(&[]);
    names
        .iter()
        .for_each(|name| api.put(pod(name).exited(0, 3)));
    exporter.reaches("container_exits_total 250");
    let first_pages = tables.map(|(section, ..)| ask(&exporter, &format!("section={section}")));

    // The last row and a new one go to the top.
    for run in 0..3 {
        api.put(pod("app349").exited(run + 1, 3));
        api.put(pod("aaa").exited(run, 3));
    }
    exporter.reaches("container_exits_total 256");
    for ((section, list, name), first) in tables.into_iter().zip(first_pages) {
        let second = ask(&exporter, &first["next"].as_str().unwrap()[1..]);
        assert_eq!(
            (&second["next"], &second["warnings"]),
            (&Value::Null, &json!([]))
        );
        let mut seen = [&first, &second]
            .map(|page| rows(&page[list], &[name]))
            .concat();
        assert_eq!(seen.pop().unwrap(), "aaa", "{section}");
        seen.sort();
        assert_eq!(seen, names, "{section}");
    }

    let forgotten = ask(&exporter, "section=pods&cursor=abc-200");
    assert_eq!(rows(&forgotten["pod_list"], &["pod"]).len(), 51);
    assert!(forgotten["warnings"].to_string().contains("may repeat"));
}

#[test]
fn a_senseless_address_is_refused_with_what_to_write() {
    let api = ApiServer::start();
    let exporter = api.exporter(&[]);
    for (target, advice) in [
        ("/?section=pod", "section must be problems"),
        ("/status.json?section=nodes&page=0", "from 1 on"),
        ("/?page=2", "needs a section"),
        ("/status.json?Namespaces=shop", "did you mean namespace?"),
        ("/status.json?shared_cause=nod", "must be node, registry"),
        ("/?section=pods&before=5", "needs section=transitions"),
        ("/?section=pods&cursor=5", "from the link to the next page"),
        ("/?cursor=a-5", "cursor needs a section"),
        (&format!("/?pod={}", "a,".repeat(5_000)), "use fewer names"),
    ] {
        let reply = exporter.get(target, &[]);
        assert_eq!(reply.status, 400);
        assert!(reply.text().contains(advice), "{}", reply.text());
    }
}

#[test]
fn a_script_is_told_when_an_empty_answer_is_no_good_news() {
    let api = ApiServer::start();
    api.put(ready(&Pod::new("web")));
    let exporter = api.exporter(&[]);
    exporter.reaches("exporter_watch_up 5");
    let well = ask(&exporter, "pod=web");
    assert_eq!(
        (&well["state"], &well["warnings"]),
        (&json!("ok"), &json!([]))
    );
    assert_eq!(rows(&well["pod_list"], &["pod", "state"]), ["web ready"]);
    let misspelt = ask(&exporter, "namespace=shop,shpo");
    assert_eq!(misspelt["state"], "unknown");
    assert_eq!(
        misspelt["warnings"],
        json!(["No pod fits namespace “shpo”."])
    );

    api.refuse("pods", 503);
    exporter.reaches("exporter_watch_up{resource=\"pods\"} 0");
    let blind = ask(&exporter, "pod=web");
    assert_eq!(blind["state"], "unknown");
    assert_eq!(blind["watches"][0]["up"], false);
}

/// More pods fail than the page has room to count one by one.
#[test]
fn thousands_of_failing_pods_are_all_counted_and_make_no_larger_page() {
    let api = ApiServer::start();
    let exporter = api.exporter(&[]);
    let fail = |numbers: std::ops::Range<u32>| {
        for number in numbers.clone() {
            let pod = Pod::new(&format!("web-{number}")).owned_by("StatefulSet", "web");
            api.put(pod.exited(0, 3));
        }
        exporter.reaches(&format!("container_exits_total {}", numbers.end));
        let targets = ["/", "/?workload=web", "/?section=pods", "/?q=web"];
        targets.map(|target| exporter.get(target, &[]).body.len())
    };
    for (few, many) in fail(0..300).into_iter().zip(fail(300..4_500)) {
        assert!(many < few * 11 / 10, "{few} bytes grew to {many}");
    }
    let counts = |query| rows(&ask(&exporter, query)["failures"], &["count"]);
    assert_eq!(counts("workload=web"), ["4500"]);
    assert_eq!(counts("pod=web-4499"), ["1"]);
    assert!(counts("pod=web-0").is_empty());
    let merged = exporter.get("/?pod=web-0", &[]).text();
    assert!(merged.contains("The counts may be too low"));
}
