//! What the board remembers, over more time than a live test has.

use futures::FutureExt;

use super::*;
use crate::lifecycle::Pod;
use crate::lifecycle::tests::story::*;

/// A pod of the Deployment `web` that has been Ready since `second`.
fn replica(hash: &str, second: i64) -> Pod {
    pod(&format!("web-{hash}-0"))
        .owned_by("ReplicaSet", &format!("web-{hash}"))
        .labelled("pod-template-hash", hash)
        .with(|pod| pod.created = Some(at(second)))
        .running_since(0, second)
        .ready(true, second)
}

fn crashed(pod: &Pod, second: i64) -> Pod {
    let exit = lasting(0, 3, second - 1, second);
    pod.ended(0, exit).ready(false, second)
}

fn record(board: &mut Board, story: &mut Story) {
    for transition in story.transitions.drain(..) {
        board.record(transition, &story.tracker);
    }
}

/// The words of each moment of the timeline of `web`.
fn timeline_of_web(board: &mut Board, story: &mut Story) -> Vec<String> {
    let status = board.status(&mut story.tracker, &Health::default(), story.now);
    let address = Address::parse("workload=web").ok().unwrap();
    let page = page::status(&View::new(&status, address, Grouping::Replicas));
    let (_, list) = page.split_once("<ol>").unwrap();
    let (list, _) = list.split_once("</ol>").unwrap();
    let moments = list.split("<div>").skip(1);
    let words = |moment: &str| {
        let (html, _) = moment.split_once("</div>").unwrap();
        let pieces = html.split('<').filter_map(|piece| piece.split_once('>'));
        pieces.map(|(_, text)| text).collect()
    };
    moments.map(words).collect()
}

#[test]
fn a_bad_rollout_stays_beside_its_failure_through_hours_of_other_rollouts() {
    let (old, bad) = (replica("old", -9000), replica("bad", 100));
    let mut story = Story::from_baseline(std::slice::from_ref(&old), &[]);
    let mut board = Board::new(at(0));
    story.at(100).see(&bad).at(110).see(&crashed(&bad, 110));
    record(&mut board, &mut story);
    story.at(200).see(&replica("fix", 200));
    story.delete(&old).delete(&crashed(&bad, 110));
    record(&mut board, &mut story);

    story.at(7_200).at(14_400);
    let web = story.only_pod().info.workload.clone();
    for number in 0..4_000 {
        let other =
            pod(&format!("other{number}-0")).owned_by("StatefulSet", &format!("other{number}"));
        story.see(&other.labelled("controller-revision-hash", "any"));
        record(&mut board, &mut story);
    }
    assert!(board.history.workloads().all(|workload| *workload != web));
    assert_eq!(board.rollouts.len(), board.history.workloads().len() + 1);
    assert_eq!(story.tracker.revisions_of(&web).len(), 1);
    let moments = timeline_of_web(&mut board, &mut story);
    assert_eq!(
        moments,
        [
            "Latest rollout fix image app:1, 1 of 1 Ready, 0 failures.",
            "error, code 3, image app:1 web-bad-0",
            "Earlier rollout bad image app:1, no pods, 1 failure.",
            "Earlier rollout old image app:1, no pods, 0 failures.",
        ]
    );
}

#[test]
fn a_failure_from_before_the_start_has_its_rollout_too() {
    let failed = crashed(&replica("old", -9000), -60);
    let mut story = Story::from_baseline(&[failed], &[]);
    let moments = timeline_of_web(&mut Board::new(at(0)), &mut story);
    assert_eq!(
        moments,
        [
            "error, code 3, image app:1 web-old-0",
            "Latest rollout old image app:1, 0 of 1 Ready, 1 failure.",
        ]
    );
}

fn storm(failing_pods: usize) -> Story {
    let member = |number| pod(&format!("web-{number}")).owned_by("StatefulSet", "web");
    let pods = (0..failing_pods).map(|number| crashed(&member(number), -60));
    Story::from_baseline(&pods.collect::<Vec<_>>(), &[])
}

#[test]
fn readers_share_a_diagnosis_only_where_it_is_costly_and_only_for_seconds() {
    let ages = |failing_pods: usize| {
        let (mut story, mut board) = (storm(failing_pods), Board::new(at(0)));
        [100, 104, 105, 10].map(|second| {
            let status = board.status(&mut story.tracker, &Health::default(), at(second));
            at(second).seconds_since(status.time())
        })
    };
    assert_eq!(ages(100), [0.0; 4]);
    assert_eq!(ages(COSTLY_FINDINGS), [0.0, 4.0, 0.0, 0.0]);
}

#[test]
fn a_costly_status_is_released_once_its_page_is_written() {
    let (mut story, mut board) = (storm(COSTLY_FINDINGS), Board::new(at(0)));
    let being_written = board.status(&mut story.tracker, &Health::default(), at(100));
    let mut release = std::pin::pin!(board.release());
    assert_eq!(release.as_mut().now_or_never(), None);
    drop(being_written);
    assert_eq!(release.now_or_never(), Some(()));
}
