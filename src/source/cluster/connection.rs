//! Finds the cluster and its credentials, and reads them again when they stop working.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, bail, ensure};
use http::Uri;
use http::header::{HeaderValue, USER_AGENT};
use kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};
use kube::{Client, Config};

use crate::lifecycle::fingerprint;

const OUR_NAME: &str = concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION"));
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// A certificate is renewed this long before it expires. A plugin may hand out the same one again,
/// so it is also asked at the expiry, and this often from then on.
const RENEWAL_MARGIN: Duration = Duration::from_secs(10);

/// Where to look, beside the environment.
#[derive(Debug, Clone, Default)]
pub struct Credentials {
    pub kubeconfig: Option<PathBuf>,
    pub context: Option<String>,
    /// The user to impersonate, and that user's groups.
    pub as_user: Option<String>,
    pub as_groups: Vec<String>,
}

pub struct Connection {
    /// With the context that was chosen at the start, whatever the current one becomes.
    credentials: Credentials,
    url: Uri,
    current: Mutex<Current>,
    /// The host and the port.
    pub server: String,
    pub default_namespace: String,
    /// Tells clusters apart, in any process. Inside a pod they all have the same address, so it
    /// stands for the certificate authority where there is one.
    pub identity: u64,
}

struct Current {
    client: Client,
    /// When its credentials were last read.
    read: Instant,
}

impl Connection {
    pub async fn open(mut credentials: Credentials) -> anyhow::Result<Self> {
        let config = credentials.load().await?;
        let url = config.cluster_url.clone();
        let port = url
            .port()
            .map(|port| format!(":{port}"))
            .unwrap_or_default();
        Ok(Self {
            server: format!("{}{port}", url.host().unwrap_or_default()),
            default_namespace: config.default_namespace.clone(),
            identity: match &config.root_cert {
                Some(certificates) => fingerprint(certificates),
                None => fingerprint(url.to_string()),
            },
            current: Mutex::new(Current {
                client: client(config)?,
                read: Instant::now(),
            }),
            url,
            credentials,
        })
    }

    pub fn client(&self) -> Client {
        self.current().client.clone()
    }

    fn current(&self) -> MutexGuard<'_, Current> {
        self.current.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reads the credentials again, unless another watch has done so since `refused`, when the
    /// refused request was sent. The client rereads a token file once a minute, and a kubeconfig never.
    pub async fn renew_if_older_than(&self, refused: Instant) {
        if self.current().read > refused {
            return;
        }
        self.current().read = Instant::now();
        match self.new_client().await {
            Ok(client) => self.current().client = client,
            Err(error) => tracing::warn!("cannot read the credentials again: {error:#}"),
        }
    }

    /// The client renews a plugin's token by itself, but not its certificate.
    pub(super) async fn keep_certificate_fresh(&self) -> ! {
        while let Some(expiry) = self.certificate_expiry() {
            let left = jiff::Timestamp::now().duration_until(expiry);
            let left = Duration::try_from(left).unwrap_or_default();
            let pause = match left.checked_sub(RENEWAL_MARGIN) {
                Some(until_due) => until_due,
                None if left.is_zero() => RENEWAL_MARGIN,
                None => left,
            };
            tokio::time::sleep(pause).await;
            self.renew_if_older_than(Instant::now()).await;
        }
        std::future::pending().await
    }

    fn certificate_expiry(&self) -> Option<jiff::Timestamp> {
        *self.current().client.valid_until()
    }

    async fn new_client(&self) -> anyhow::Result<Client> {
        let config = self.credentials.clone().load().await?;
        ensure!(
            config.cluster_url == self.url,
            "they are now for another server than {}. Restart the exporter to watch that one",
            self.server
        );
        client(config)
    }
}

fn client(mut config: Config) -> anyhow::Result<Client> {
    // The client's own retries would hide an outage for minutes.
    config.default_retry = false;
    config.connect_timeout = Some(CONNECT_TIMEOUT);
    config
        .headers
        .push((USER_AGENT, HeaderValue::from_static(OUR_NAME)));
    Client::try_from(config)
        .map_err(first_line)
        .context("cannot use the cluster's credentials")
}

/// The lines after the first can quote the kubeconfig, with its tokens.
fn first_line(error: impl std::fmt::Display) -> anyhow::Error {
    anyhow!("{}", error.to_string().lines().next().unwrap_or_default())
}

impl Credentials {
    async fn load(&mut self) -> anyhow::Result<Config> {
        let mut config = self.find().await?;
        if let Some(user) = &self.as_user {
            config.auth_info.impersonate = Some(user.clone());
            config.auth_info.impersonate_groups = Some(self.as_groups.clone());
        }
        Ok(config)
    }

    /// In kubectl's order: the flag, `KUBECONFIG`, `~/.kube/config`, then the pod's service account.
    /// It notes the context that it used, so that a later call cannot move to another.
    async fn find(&mut self) -> anyhow::Result<Config> {
        let variable = std::env::var_os("KUBECONFIG").filter(|paths| !paths.is_empty());
        let candidates: Vec<_> = match (&variable, std::env::home_dir()) {
            (Some(listed), _) => std::env::split_paths(listed).collect(),
            (None, Some(home)) => vec![home.join(".kube/config")],
            (None, None) => Vec::new(),
        };
        let paths: Vec<_> = match &self.kubeconfig {
            Some(path) => vec![path.clone()],
            None => candidates
                .into_iter()
                .filter(|path| path.exists())
                .collect(),
        };
        if paths.is_empty() {
            if variable.is_none()
                && self.context.is_none()
                && std::env::var_os("KUBERNETES_SERVICE_HOST").is_some()
            {
                let advice = "cannot use the pod's service account. Is its token mounted?";
                return Config::incluster().map_err(first_line).context(advice);
            }
            let missing = variable.map_or(
                "there is no kubeconfig, and this is not a pod".into(),
                |paths| format!("KUBECONFIG names {}, which does not exist", paths.display()),
            );
            bail!(
                "no cluster to watch: {missing}. Pass --kubeconfig or set KUBECONFIG, \
                 or try `kube-lifecycle-exporter demo`, which needs no cluster"
            );
        }
        let mut merged = Kubeconfig::default();
        for path in paths {
            let next = match Kubeconfig::read_from(&path) {
                Err(KubeconfigError::ReadConfig(error, _)) => Err(error.into()),
                read => read.and_then(|next| merged.merge(next)).map_err(first_line),
            };
            merged =
                next.with_context(|| format!("cannot read the kubeconfig {}", path.display()))?;
        }
        let contexts: Vec<_> = merged
            .contexts
            .iter()
            .map(|context| context.name.as_str())
            .collect();
        match self
            .context
            .as_deref()
            .or(merged.current_context.as_deref())
            .filter(|name| !name.is_empty())
        {
            Some(name) if contexts.contains(&name) => {}
            _ if contexts.is_empty() => {
                bail!("the kubeconfig has no contexts. `kube-lifecycle-exporter demo` needs none")
            }
            Some(name) => {
                bail!(
                    "the kubeconfig has no context {name:?}. Pass --context with one of {contexts:?}"
                )
            }
            None => bail!(
                "the kubeconfig has no current context. Pass --context with one of {contexts:?}"
            ),
        }
        if self.context.is_none() {
            self.context = merged.current_context.clone();
        }
        let options = KubeConfigOptions {
            context: self.context.clone(),
            ..Default::default()
        };
        Config::from_custom_kubeconfig(merged, &options)
            .await
            .map_err(first_line)
            .context("cannot use the kubeconfig")
    }
}
