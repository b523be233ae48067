//! The agent's Events: one on a pod for each container's total, and one that holds the ledger.
//!
//! Each write gives the whole Event, so that a repeat changes nothing.

use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use http::header::CONTENT_TYPE;
use http::{Method, Request, StatusCode};
use http_body_util::{BodyExt, Limited};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::Options;
use super::ledger::{Ledger, Total};
use crate::lifecycle::{OomReport, clip, fingerprint};
use crate::report::words::mebibytes;
use crate::source::cluster::Connection;
use crate::source::now;

const COMPONENT: &str = "kube-lifecycle-exporter-agent";
const LEDGER: &str = "kube-lifecycle-exporter/ledger";
const PATIENCE: Duration = Duration::from_secs(10);
const LARGEST_ANSWER: usize = 2 << 20;

pub struct Events {
    connection: Connection,
    node: String,
    daemon_set: String,
}

impl Events {
    pub fn new(connection: Connection, options: &Options) -> Self {
        Self {
            connection,
            node: options.node.clone(),
            daemon_set: options.daemon_set.clone(),
        }
    }

    pub async fn load_ledger(&self) -> anyhow::Result<Ledger> {
        let namespace = &self.connection.default_namespace;
        // An empty patch reads the Event without the right to get it.
        let event = (self.patch(namespace, &self.ledger_name(), &json!({})).await)
            .with_context(|| format!("cannot read the ledger in namespace {namespace}"))?;
        let Some(event) = event else {
            tracing::info!("no agent was here in the last hour, so earlier kills do not count");
            return Ok(Ledger::first());
        };
        let json = event["metadata"]["annotations"][LEDGER].as_str();
        Ok(json.and_then(Ledger::read).unwrap_or_else(|| {
            tracing::warn!("the ledger makes no sense, so earlier kills do not count");
            Ledger::first()
        }))
    }

    pub async fn store_ledger(&self, ledger: &Ledger) -> anyhow::Result<()> {
        let namespace = &self.connection.default_namespace;
        let event = json!({
            "metadata": {"annotations": {LEDGER: serde_json::to_string(ledger)?}},
            "involvedObject": {
                "apiVersion": "apps/v1",
                "kind": "DaemonSet",
                "namespace": namespace,
                "name": self.daemon_set,
            },
            "type": "Normal",
            "reason": "CountingOOMKills",
            "message": format!("The agent on node {} keeps its counts in this Event", self.node),
            "lastTimestamp": format!("{:.0}", now()),
        });
        (self.write(namespace, &self.ledger_name(), event).await)
            .with_context(|| format!("cannot store the ledger in namespace {namespace}"))
    }

    pub async fn tell(&self, total: &Total) -> anyhow::Result<()> {
        let (name, report) = (&total.name, total.report());
        let processes = match total.kills {
            1 => "a process".into(),
            kills => format!("{kills} processes"),
        };
        let limit = (report.memory_limit.map(mebibytes))
            .map(|limit| format!(", whose memory limit is {limit}"))
            .unwrap_or_default();
        let event = json!({
            "metadata": {"annotations": {OomReport::ANNOTATION: serde_json::to_string(&report)?}},
            "involvedObject": {
                "apiVersion": "v1",
                "kind": "Pod",
                "namespace": name.namespace,
                "name": name.pod,
                "uid": name.pod_uid,
                "fieldPath": format!("spec.containers{{{}}}", name.container),
            },
            "type": "Warning",
            "reason": OomReport::REASON,
            "message": format!("The kernel OOM-killed {processes} of container {}{limit}", name.container),
            "count": total.kills,
            "firstTimestamp": format!("{:.0}", total.first),
            "lastTimestamp": format!("{:.0}", total.last),
        });
        let key = fingerprint((&name.pod_uid, &name.container, total.first.millis()));
        let written = self
            .write(&name.namespace, &event_name(&name.pod, key), event)
            .await;
        written.with_context(|| format!("cannot report on pod {}/{}", name.namespace, name.pod))
    }

    fn ledger_name(&self) -> String {
        event_name(&self.daemon_set, fingerprint(&self.node))
    }

    /// Creates the Event if it is new or has expired. If its namespace is gone, nobody needs it.
    async fn write(&self, namespace: &str, name: &str, mut event: Value) -> anyhow::Result<()> {
        event["apiVersion"] = "v1".into();
        event["kind"] = "Event".into();
        event["metadata"]["name"] = name.into();
        event["source"] = json!({"component": COMPONENT, "host": self.node});
        event["reportingComponent"] = COMPONENT.into();
        if self.patch(namespace, name, &event).await?.is_none() {
            let path = format!("/api/v1/namespaces/{namespace}/events");
            self.send(Method::POST, &path, "application/json", &event)
                .await?;
        }
        Ok(())
    }

    async fn patch(
        &self,
        namespace: &str,
        name: &str,
        patch: &Value,
    ) -> anyhow::Result<Option<Value>> {
        let path = format!("/api/v1/namespaces/{namespace}/events/{name}");
        self.send(Method::PATCH, &path, "application/merge-patch+json", patch)
            .await
    }

    /// `None` if the API server itself says that there is no such object.
    async fn send(
        &self,
        method: Method,
        path: &str,
        content_type: &str,
        body: &Value,
    ) -> anyhow::Result<Option<Value>> {
        let request = Request::builder().method(method).uri(path);
        let request = request.header(CONTENT_TYPE, content_type);
        let request = request.body(serde_json::to_vec(body)?.into())?;
        let sent = Instant::now();
        let exchange = async {
            let (head, body) = self.connection.client().send(request).await?.into_parts();
            let body = Limited::new(body, LARGEST_ANSWER).collect().await;
            anyhow::Ok((head.status, body.map_err(anyhow::Error::from_boxed)?))
        };
        let (status, body) = (timeout(PATIENCE, exchange).await)
            .context("the API server does not answer")?
            .context("the API server cannot be reached")?;
        let answer: Value = serde_json::from_slice(&body.to_bytes()).unwrap_or_default();
        let message = clip(answer["message"].as_str().unwrap_or_default());
        match status {
            _ if status.is_success() && answer["kind"] == "Event" => Ok(Some(answer)),
            StatusCode::NOT_FOUND if answer["kind"] == "Status" => Ok(None),
            StatusCode::FORBIDDEN => {
                bail!("forbidden. The agent needs create and patch on events ({message})")
            }
            _ => {
                if status == StatusCode::UNAUTHORIZED {
                    self.connection.renew_if_older_than(sent).await;
                }
                bail!("the API server answered {status}: {message}")
            }
        }
    }
}

fn event_name(object: &str, key: u64) -> String {
    let object = object[..object.floor_char_boundary(230)].trim_end_matches(['-', '.']);
    format!("{object}.{key:016x}")
}
