//! From flags to the options of each part, refusing those that contradict each other.

use std::time::Duration;

use anyhow::{bail, ensure};

use super::asking::{Choosing, Narrowing, Scope, Tail};
use super::{Cluster, Counting, Naming, Serve, Serving};
use crate::metrics::label_name;
use crate::report::{Filter, Name, Selection};
use crate::source::{Namespaces, cluster};
use crate::{lifecycle, metrics, web};

pub fn namespaces(only: Vec<String>, except: &[String]) -> anyhow::Result<Namespaces> {
    let namespaces = Namespaces {
        only,
        except: except.to_vec(),
    };
    ensure!(
        !namespaces.scopes().is_empty(),
        "--exclude-namespaces leaves none of the chosen namespaces"
    );
    Ok(namespaces)
}

fn distinct<T: Clone + Ord>(values: &[T]) -> Vec<T> {
    std::collections::BTreeSet::from_iter(values.iter().cloned())
        .into_iter()
        .collect()
}

impl Serve {
    pub fn web(&self, auth_filter: Option<web::AuthFilter>) -> web::Options {
        let is_in_a_pod = std::env::var_os("KUBERNETES_SERVICE_HOST").is_some();
        let default_address = if is_in_a_pod {
            ":8080"
        } else {
            "127.0.0.1:8080"
        };
        let address = self.listen_address.as_deref().unwrap_or(default_address);
        let mut options = self.serving.web(address);
        options.status_address = self.status_address.clone();
        options.access.token_file = self.auth_token_file.clone();
        options.access.auth_filter = auth_filter;
        options
    }
}

impl Serving {
    pub fn web(&self, address: &str) -> web::Options {
        web::Options {
            address: address.to_owned(),
            access: web::Access {
                config_file: self.web_config_file.clone(),
                self_signed: self.self_signed,
                ..Default::default()
            },
            status_address: None,
            status_page: if self.disable_status_page {
                web::StatusPage::Disabled
            } else {
                web::StatusPage::Served
            },
        }
    }
}

impl Cluster {
    pub fn credentials(&self) -> cluster::Credentials {
        cluster::Credentials {
            kubeconfig: self.kubeconfig.clone(),
            context: self.context.clone(),
            as_user: self.as_user.clone(),
            as_groups: self.as_groups.clone(),
        }
    }

    /// The flags that take another command to the same cluster, as the same user.
    pub fn flags_to_repeat(&self) -> Vec<String> {
        let kubeconfig = self.kubeconfig.as_ref().map(|it| it.display().to_string());
        let flags = [
            ("--kubeconfig", kubeconfig.as_slice()),
            ("--context", self.context.as_slice()),
            ("--as", self.as_user.as_slice()),
            ("--as-group", &self.as_groups),
        ];
        let mut words = Vec::new();
        for (flag, values) in flags {
            for value in values {
                words.extend([flag.to_owned(), value.clone()]);
            }
        }
        words
    }

    pub fn options(&self, namespaces: Namespaces, resolve_owners: bool) -> cluster::Options {
        cluster::Options {
            namespaces,
            resolve_owners,
            watch_namespaces: false,
            watch_timeout: self.watch_timeout,
            streaming_lists: self.streaming_lists,
            resume: Default::default(),
            rebuild_pods: false,
        }
    }
}

impl Naming {
    pub fn tracking(&self, pod_labels: Vec<String>) -> lifecycle::Options {
        let workload_labels = self
            .workload_from_labels
            .iter()
            .map(|key| key.trim().to_owned())
            .collect();
        lifecycle::Options {
            workload_labels,
            pod_labels,
            namespace_labels: Vec::new(),
            resolve_owners: self.resolve_owners,
            failure_memory: None,
        }
    }
}

impl Counting {
    pub fn namespaces(&self) -> anyhow::Result<Namespaces> {
        namespaces(self.namespaces.clone(), &self.exclude_namespaces)
    }

    pub fn tracking(&self) -> lifecycle::Options {
        lifecycle::Options {
            namespace_labels: distinct(&self.namespace_labels),
            ..self.naming.tracking(distinct(&self.pod_labels))
        }
    }

    pub fn metrics(
        &self,
        zero_hold: Duration,
        series_ttl: Duration,
    ) -> anyhow::Result<metrics::Options> {
        let pod_labels: Vec<_> = self.tracking().label_keys().cloned().collect();
        for (index, key) in pod_labels.iter().enumerate() {
            if let Some(twin) = pod_labels[..index]
                .iter()
                .find(|other| label_name(other) == label_name(key))
            {
                bail!(
                    "the labels {twin} and {key} would both be exported as {}. Drop one",
                    label_name(key)
                );
            }
        }
        Ok(metrics::Options {
            extra_labels: distinct(&self.extra_labels),
            pod_labels,
            disabled: self.disable_metrics.clone(),
            zero_hold,
            series_ttl,
            max_series: self.max_series.get(),
            max_workloads_per_namespace: self.max_workloads_per_namespace.get(),
        })
    }
}

impl Scope {
    pub fn is_given(&self) -> bool {
        self.all_namespaces || !self.namespaces.is_empty()
    }

    pub fn namespaces(&self, of_context: &str) -> anyhow::Result<Namespaces> {
        let mut only = self.namespaces.clone();
        if only.is_empty() && !self.all_namespaces {
            only.push(of_context.to_owned());
        }
        namespaces(only, &self.exclude_namespaces)
    }
}

impl Narrowing {
    pub fn selection(&self) -> Selection {
        let trimmed = |names: &[String]| names.iter().map(|name| name.trim().to_owned()).collect();
        Selection {
            workloads: trimmed(&self.workload),
            nodes: trimmed(&self.node),
            pods: trimmed(&self.pod),
            ..Selection::default()
        }
    }
}

impl Choosing {
    pub fn selection(&self) -> Selection {
        Selection {
            names: Name::join_type(&self.names),
            labels: self.selector.clone().unwrap_or_default(),
            ..self.narrowing.selection()
        }
    }
}

impl Tail {
    pub fn filter(&self) -> Filter {
        Filter {
            selection: self.choosing.selection(),
            kinds: self.transition.clone(),
            failures_only: self.failures,
        }
    }
}
