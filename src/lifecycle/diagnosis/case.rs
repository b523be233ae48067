//! One workload under diagnosis: its findings, weighed against its history.

use std::sync::Arc;

use super::findings::Finding;
use super::{Down, Problem, Verdict, outage};
use crate::lifecycle::model::{PodInfo, Reason, Severity, Text, Time};
use crate::lifecycle::pod::record::{PackedRecord, Record};
use crate::lifecycle::workloads::histories::{Blame, History, KnownProblem, LostWith};

/// How long a problem is remembered once no pod has it, and a workload once it has no pod.
pub const GAP_SECONDS: f64 = 60.0;

/// Batch work is meant to end. Nothing keeps a bare pod there, so nobody relies on one.
const NOT_MEANT_TO_SERVE: [&str; 4] = ["job", "cronjob", "scaledjob", "barepod"];

pub struct Case {
    pub history: History,
    pub findings: Vec<Finding>,
    /// They keep the problem going, but with no pod they do not say whether one should serve.
    pub loops_between_pods: Vec<Finding>,
    /// The pod that its rollout has stalled on.
    pub stalled_pod: Option<Arc<PodInfo>>,
    /// The revision that is rolling out, while pods of an older one are still Ready.
    pub revision_on_trial: Option<Text>,
    /// Whatever the pod's reason is at the moment.
    pub has_crash_loop: bool,
    pub ready_pods: usize,
    unready_pods: usize,
    /// Whether a pod that is no batch work is Ready.
    pub is_serving: bool,
    /// What its controller wants, where that is known.
    pub wanted_pods: Option<u32>,
    /// Whether a pod with a finding has the labels that the history gives the workload.
    has_known_labels: bool,
}

impl Case {
    pub fn new(history: History, wanted_pods: Option<u32>) -> Self {
        Self {
            history,
            findings: Vec::new(),
            loops_between_pods: Vec::new(),
            stalled_pod: None,
            revision_on_trial: None,
            has_crash_loop: false,
            ready_pods: 0,
            unready_pods: 0,
            is_serving: false,
            wanted_pods,
            has_known_labels: false,
        }
    }

    pub fn add_settled_pod(&mut self, pod: &PackedRecord) {
        self.ready_pods += 1;
        if !self.is_serving {
            self.is_serving = !pod.unpack().service().runs_to_completion;
        }
    }

    pub fn add_pod(&mut self, pod: &Record, finding: Option<Finding>) {
        if pod.is_ready() {
            self.ready_pods += 1;
            self.is_serving |= !pod.service().runs_to_completion;
        } else if pod.unready().is_some() {
            self.unready_pods += 1;
        }
        if let Some(finding) = finding {
            self.add(&pod.info, finding);
        }
    }

    pub fn add(&mut self, subject: &PodInfo, finding: Finding) {
        self.has_known_labels |= subject.labels == self.history.subject.labels;
        self.findings.push(finding);
    }

    /// Only such a workload can be down, and only by its findings that are not of batch work.
    pub fn is_meant_to_serve(&self) -> bool {
        !NOT_MEANT_TO_SERVE.contains(&self.kind())
    }

    pub fn kind(&self) -> &str {
        &self.history.subject.workload.kind
    }

    pub fn is_down(&self) -> bool {
        is_down(&self.history)
    }

    pub fn findings_of(&self, reason: Reason) -> impl Iterator<Item = &Finding> {
        let findings = self.findings.iter();
        findings.filter(move |finding| finding.reason == reason)
    }

    pub fn spares_older_revisions(&self, reason: Reason) -> bool {
        let mut pods = self.findings_of(reason).filter_map(|it| it.pod.as_ref());
        self.revision_on_trial.is_some() && pods.all(|pod| pod.revision == self.revision_on_trial)
    }

    /// Brings the history up to date, but for who is to blame.
    pub fn weigh(&mut self, now: Time) {
        self.history.blind_since = None;
        self.sort_findings();
        self.follow_labels();
        self.note_lost_node();
        // A label or an operator can give a Job the name of a workload that serves.
        let of_batch_work: Vec<_> = self.findings.extract_if(.., |it| it.is_batch).collect();
        outage::judge(self, now);
        self.findings.extend(of_batch_work);
        self.sort_findings();
        self.mark_stalled_pod();
        self.findings.append(&mut self.loops_between_pods);
        self.update_problems(now);
        self.history.expected_pods = self.expected_pods();
    }

    /// The same pod must stand for the workload in every diagnosis, and in every replica.
    fn sort_findings(&mut self) {
        self.findings.sort_unstable_by(|one, other| {
            let name = |finding: &Finding| finding.pod.as_ref().map(|pod| pod.name.clone());
            let by_age = one.since.cmp(&other.since);
            by_age.then_with(|| name(one).cmp(&name(other)))
        });
    }

    /// An alert resolves when its labels change, so they stay for as long as any pod has them.
    fn follow_labels(&mut self) {
        let mut pods = self.findings.iter().filter_map(|f| f.pod.as_ref());
        if !self.has_known_labels
            && let Some(pod) = pods.next()
        {
            let subject = PodInfo::stand_in(pod.workload.clone(), pod.labels.clone());
            self.history.subject = Arc::new(subject);
        }
    }

    /// It is no longer merely slow. It has not failed as an outage needs, so this follows that judgement.
    fn mark_stalled_pod(&mut self) {
        let Some(stalled) = &self.stalled_pod else {
            return;
        };
        for finding in &mut self.findings {
            let is_stalled = finding
                .pod
                .as_ref()
                .is_some_and(|it| it.name == stalled.name);
            if is_stalled && finding.severity == Severity::Slow {
                finding.severity = Severity::Failing;
            }
        }
    }

    fn note_lost_node(&mut self) {
        let latest = self.findings_of(Reason::Node).last();
        if let Some(finding) = latest
            && let Some(node) = finding.node()
            && self
                .history
                .node
                .as_ref()
                .is_none_or(|known| known.node != *node)
        {
            self.history.node = Some(LostWith {
                node: node.clone(),
                time: finding.since,
            });
        }
    }

    fn update_problems(&mut self, now: Time) {
        let is_down = self.is_down();
        let mut known = std::mem::take(&mut self.history.problems);
        known.retain(|problem| {
            let gone_for = problem.gone.map_or(0.0, |gone| now.seconds_since(gone));
            gone_for < GAP_SECONDS
        });

        // The findings are in order of age, so the first of each reason dates its problem.
        let mut problems = Vec::<KnownProblem>::new();
        for finding in &mut self.findings {
            if finding.severity == Severity::Underway {
                continue;
            }
            if let Some(problem) = problems.iter_mut().find(|p| p.reason == finding.reason) {
                problem.severity = problem.severity.min(finding.severity);
                continue;
            }
            let before = known.extract_if(.., |p| p.reason == finding.reason).next();
            if let Some(before) = &before
                && outlives_its_pods(finding, before, is_down)
            {
                finding.since = finding.since.min(before.since);
            }
            let own = Blame {
                shared_cause: None,
                noticed: now,
            };
            // A slow start that turns out to be a stalled rollout is news, whose cause is yet to be found.
            let before = before.filter(|before| {
                let has_stalled =
                    (before.severity, finding.severity) == (Severity::Slow, Severity::Failing);
                !has_stalled || before.blame.shared_cause.is_some()
            });
            problems.push(KnownProblem {
                reason: finding.reason,
                severity: finding.severity,
                since: finding.since,
                gone: None,
                blame: before.map_or(own, |before| before.blame),
            });
        }
        for mut problem in known {
            problem.gone.get_or_insert(now);
            problems.push(problem);
        }
        problems.sort_unstable_by_key(|problem| (problem.severity, problem.reason));
        self.history.problems = problems;
    }

    /// Whether nothing is left that a later diagnosis would need.
    pub fn is_closed(&self, now: Time) -> bool {
        let history = &self.history;
        if history.outage.is_some() || !history.problems.is_empty() {
            return false;
        }
        let is_replacing_lost_pods = history.node.is_some() && self.unready_pods > 0;
        let has_served = history.served_until.is_some();
        let awaits_a_ready_pod = has_served && !self.is_serving && outage::may_be_wanted(self, now);
        !is_replacing_lost_pods && !awaits_a_ready_pod
    }

    fn expected_pods(&self) -> usize {
        let wanted_pods = self.wanted_pods.unwrap_or(0) as usize;
        let present_pods = self.ready_pods + self.unready_pods + self.unreplaceable_pods();
        let at_least = if self.is_down() { 1 } else { 0 };
        present_pods.max(wanted_pods).max(at_least)
    }

    /// A StatefulSet still wants the pod that was evicted from a lost node, and cannot replace it.
    fn unreplaceable_pods(&self) -> usize {
        if self.kind() != "statefulset" {
            return 0;
        }
        let lost_pods = self.findings_of(Reason::Node);
        lost_pods.filter(|finding| finding.is_leaving()).count()
    }

    pub fn into_verdict(self, now: Time) -> Option<Verdict> {
        if self.findings.is_empty() {
            return None;
        }
        Some(Verdict {
            ready_pods: self.ready_pods,
            findings: self.findings,
            ..verdict_from(&self.history, now)
        })
    }
}

/// Whether a problem's age goes on from one pod to the next. Among many replicas some pod is always
/// waiting or restarting, which is no lasting problem. One that every new pod meets again is.
fn outlives_its_pods(finding: &Finding, before: &KnownProblem, is_down: bool) -> bool {
    let meets_every_pod = matches!(
        finding.reason,
        Reason::Image | Reason::Config | Reason::JobFailed | Reason::FailedPods
    );
    let is_same_outage = is_down && before.severity == Severity::Down;
    is_same_outage || meets_every_pod || finding.is_looping()
}

fn is_down(history: &History) -> bool {
    let outage = history.outage.as_ref();
    outage.is_some_and(|outage| outage.pause.is_none())
}

/// What was wrong when the workload's pods were last watched. Silence would pass for an all-clear.
pub fn stale_verdict(history: &History, blind_since: Time) -> Option<Verdict> {
    let verdict = Verdict {
        is_stale: true,
        ..verdict_from(history, blind_since)
    };
    (!verdict.problems.is_empty()).then_some(verdict)
}

fn verdict_from(history: &History, now: Time) -> Verdict {
    let seconds_since = |time| now.seconds_since(time).max(0.0);
    let standing = history.problems.iter().filter(|p| p.gone.is_none());
    let problems = standing.map(|problem| Problem {
        severity: problem.severity,
        reason: problem.reason,
        seconds: seconds_since(problem.since),
        came_with_rollout: false,
        shared_cause: problem.blame.shared_cause.clone(),
    });
    let outage = history.outage.as_ref().filter(|_| is_down(history));
    Verdict {
        subject: history.subject.clone(),
        ready_pods: 0,
        expected_pods: history.expected_pods,
        down: outage.map(|outage| Down {
            seconds: history.seconds_of(outage, now),
            shared_cause: outage.blame.shared_cause.clone(),
        }),
        problems: problems.collect(),
        findings: Vec::new(),
        is_stale: false,
    }
}
