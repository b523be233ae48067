//! The node agent's DaemonSet.

use serde_json::{Value, json};

use crate::helm::{EVERYTHING, NAME, Objects, render, template};
use crate::support::{items, project};

const AGENT: &str = "kube-lifecycle-exporter-agent";

fn with_agent(values: &str) -> Objects {
    render(&format!("agent: {{enabled: true}}\n{values}"))
}

fn is_the_agents(object: &&Value) -> bool {
    object["metadata"]["labels"]["app.kubernetes.io/name"] == AGENT
}

#[test]
fn it_is_off_by_default_and_changes_none_of_the_exporters_objects() {
    let with = with_agent(EVERYTHING);
    let of_exporter: Vec<_> = with.0.iter().filter(|it| !is_the_agents(it)).collect();
    assert_eq!(json!(of_exporter), json!(render(EVERYTHING).0));
    assert_eq!(with.0.len() - of_exporter.len(), 5);
}

#[test]
fn nothing_that_selects_the_exporter_selects_it_whatever_labels_are_added() {
    let labels = format!("customLabels: {{app.kubernetes.io/name: {NAME}}}");
    let objects = with_agent(&format!("{EVERYTHING}\nreplicas: 2\n{labels}"));
    let labels = &objects.one("DaemonSet")["spec"]["template"]["metadata"]["labels"];
    let selects = |selector: &Value| {
        let mut wanted = selector.as_object().unwrap().iter();
        wanted.all(|(key, value)| labels[key] == *value)
    };
    let spread = &objects.pod()["spec"]["affinity"]["podAntiAffinity"];
    let spread = &spread["preferredDuringSchedulingIgnoredDuringExecution"][0]["podAffinityTerm"];
    for selector in [
        &objects.one("Service")["spec"]["selector"],
        &objects.workload()["spec"]["selector"]["matchLabels"],
        &objects.one("ServiceMonitor")["spec"]["selector"]["matchLabels"],
        &objects.one("PodDisruptionBudget")["spec"]["selector"]["matchLabels"],
        &objects.named("NetworkPolicy", NAME)["spec"]["podSelector"]["matchLabels"],
        &spread["labelSelector"]["matchLabels"],
    ] {
        assert!(!selects(selector), "{selector}");
    }
    let own_policy = &objects.named("NetworkPolicy", AGENT)["spec"];
    assert!(selects(&own_policy["podSelector"]["matchLabels"]));
    assert!(own_policy["ingress"].is_null() && own_policy["egress"].is_array());
}

#[test]
fn it_is_not_root_and_has_no_capability_no_port_and_no_writable_host_path() {
    let objects = with_agent("");
    let pod = &objects.one("DaemonSet")["spec"]["template"]["spec"];
    let container = &pod["containers"][0];
    assert_eq!(pod["securityContext"]["runAsNonRoot"], true);
    assert_eq!(
        container["securityContext"]["capabilities"],
        json!({"drop": ["ALL"]})
    );
    assert!(container["ports"].is_null() && pod["hostNetwork"].is_null());
    let mounts = items(&container["volumeMounts"]).iter();
    for (volume, mount) in items(&pod["volumes"]).iter().zip(mounts) {
        assert_eq!(volume["name"], mount["name"]);
        assert_eq!(volume["hostPath"].is_object(), mount["readOnly"] == true);
    }
}

#[test]
fn it_may_only_write_events_and_with_namespaces_only_in_those_and_its_own() {
    let rights = |objects: &Objects| {
        let roles = [objects.all("ClusterRole"), objects.all("Role")].concat();
        let places = roles.into_iter().filter(is_the_agents).map(|role| {
            let rule =
                json!({"apiGroups": [""], "resources": ["events"], "verbs": ["create", "patch"]});
            assert_eq!(role["rules"], json!([rule]));
            role["metadata"]["namespace"].clone()
        });
        Value::from_iter(places)
    };
    let has_flag = |objects: &Objects, flag: &str| {
        let pod = &objects.one("DaemonSet")["spec"]["template"]["spec"];
        items(&pod["containers"][0]["args"]).contains(&flag.into())
    };
    let all_but = with_agent("namespacesDenylist: [a, b]\nextraArgs: [--log.format, json]");
    assert_eq!(rights(&all_but), json!([null]));
    assert!(has_flag(&all_but, "--exclude-namespaces=a,b"));
    assert!(has_flag(&all_but, "--log.format=json"));
    let some = with_agent("namespaces: [a, b]");
    assert_eq!(rights(&some), json!(["a", "b", "monitoring"]));
    assert!(has_flag(&some, "--namespaces=a,b"));
    let own = with_agent("namespaces: [monitoring]");
    assert_eq!(rights(&own), json!(["monitoring"]));
}

#[test]
fn without_an_account_of_its_own_it_is_refused() {
    let values = "{agent: {enabled: true}, serviceAccount: {create: false, name: mine}}";
    let error = template(&project("deploy/chart"), NAME, "monitoring", values).unwrap_err();
    assert!(error.contains("set agent.serviceAccountName"), "{error}");
}
