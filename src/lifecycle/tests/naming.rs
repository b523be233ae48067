use super::story::*;
use crate::lifecycle::*;

fn story() -> Story {
    let workload_labels = DEFAULT_WORKLOAD_LABELS.map(String::from).into();
    let mut story = Story::with(Options {
        workload_labels,
        resolve_owners: true,
        ..Options::default()
    });
    story.list(&[]);
    story
}

/// The workload of each pod that was created so far.
fn workloads(story: &Story) -> Vec<String> {
    let created = story
        .transitions
        .iter()
        .filter(|transition| matches!(transition.change, Change::Created));
    created
        .map(|transition| transition.pod.workload.to_string())
        .collect()
}

fn job(name: &str, owner: Option<Owner>, deleted: bool) -> Observation {
    Observation::Owner {
        resource: Resource::Jobs,
        namespace: "shop".into(),
        uid: format!("uid-{name}").into(),
        owner,
        deleted,
    }
}

#[test]
fn batch_systems_get_one_workload_across_their_runs() {
    for (labels, expected) in [
        (
            &[("spark-app-name", "etl"), ("spark-role", "executor")][..],
            "label/etl",
        ),
        (
            &[
                ("sparkoperator.k8s.io/app-name", "etl-1740830400"),
                ("sparkoperator.k8s.io/scheduled-app-name", "etl"),
            ],
            "label/etl",
        ),
        (
            &[
                ("tekton.dev/task", "test"),
                ("tekton.dev/pipeline", "build"),
            ],
            "label/build",
        ),
        (
            &[
                ("tekton.dev/pipeline", "build-x7k2p"),
                ("tekton.dev/pipelineRun", "build-x7k2p"),
            ],
            "label/build",
        ),
        (
            &[("workflows.argoproj.io/workflow", "train-x7k2p")],
            "label/train",
        ),
        (
            &[("workflows.argoproj.io/workflow", "train-1740830400")],
            "label/train",
        ),
        (
            &[("workflows.argoproj.io/workflow", "train-model")],
            "label/train-model",
        ),
        (
            &[("dag_id", "billing"), ("run_id", "manual-1")],
            "label/billing",
        ),
        (
            &[("pod", "runner-a1b2c3-project-42-concurrent-7")],
            "label/runner-a1b2c3-project-42",
        ),
        (&[("pod", "frontend")], "barepod/web"),
        (
            &[("actions.github.com/scale-set-name", "linux")],
            "label/linux",
        ),
        (&[("runner-pod", "linux-x7k2p-runner-b9zzq")], "label/linux"),
        (&[("dag_id", "")], "barepod/web"),
    ] {
        let labelled = labels
            .iter()
            .fold(pod("web"), |pod, (key, value)| pod.labelled(key, value));
        assert_eq!(workloads(story().see(&labelled)), [expected]);
    }
}

#[test]
fn a_bare_pod_is_named_by_its_prefix_and_any_owner_by_its_kind() {
    let generated = pod("debug-x7k2p").with(|pod| pod.generate_name = Some("debug-".into()));
    let mut story = story();
    story
        .see(&generated)
        .see(&pod("db-0").owned_by("StatefulSet", "db"));
    assert_eq!(workloads(&story), ["barepod/debug", "statefulset/db"]);
}

#[test]
fn a_pod_keeps_its_workload_when_it_is_orphaned() {
    let mut story = story();
    story
        .see(&pod("db-0").owned_by("StatefulSet", "db"))
        .see(&pod("db-0").running(0));
    assert_eq!(story.transitions.last().unwrap().pod.workload.name, "db");
}

#[test]
fn a_label_outranks_a_resolved_owner_which_outranks_the_direct_one() {
    let mut story = story();
    story
        .tell(job("run-1", Some(owner("Backup", "nightly")), false))
        .tell(job("plain", None, false));
    story.see(
        &pod("a")
            .owned_by("Job", "run-1")
            .labelled("dag_id", "billing"),
    );
    story
        .see(&pod("b").owned_by("Job", "run-1"))
        .see(&pod("c").owned_by("Job", "plain"));
    assert_eq!(
        workloads(&story),
        ["label/billing", "backup/nightly", "job/plain"]
    );
}

#[test]
fn a_pod_that_outlives_its_job_or_precedes_it_is_resolved_all_the_same() {
    let early = pod("early").owned_by("Job", "run-2");
    let mut story = story();
    story
        .tell(job("run-1", Some(owner("Backup", "nightly")), true))
        .see(&pod("late").owned_by("Job", "run-1"));
    story
        .see(&early)
        .see(&early.running(0))
        .at(4)
        .delete(&early.exited(0, 3));
    assert_eq!(story.runs(), "");
    story.tell(job("run-2", Some(owner("Backup", "nightly")), false));
    assert_eq!(
        (workloads(&story), story.runs().as_str()),
        (vec!["backup/nightly".to_owned(); 2], "start, 3 error")
    );
}

#[test]
fn a_pod_waits_five_seconds_for_its_owner_and_no_longer() {
    let mut story = story();
    assert!(workloads(story.see(&pod("a").owned_by("Job", "lost")).at(4)).is_empty());
    assert_eq!(workloads(story.at(5)), ["job/lost"]);
}
