//! What an error of kube's watcher means, and what to tell the user about it.

use std::error::Error;

use kube::runtime::watcher;

use crate::lifecycle::{Resource, clip};

pub fn code(error: &watcher::Error) -> Option<u16> {
    status(error).map(|status| status.code)
}

/// Something was sent that could not be read, so a change may have been missed.
pub fn is_undecodable(error: &watcher::Error) -> bool {
    matches!(
        error,
        watcher::Error::NoResourceVersion | watcher::Error::WatchFailed(kube::Error::SerdeError(_))
    )
}

/// The server has forgotten our version or, after a restore of etcd, has not reached it.
pub fn lost_the_version(error: &watcher::Error) -> bool {
    status(error).is_some_and(|status| {
        status.code == 410 || status.message.contains("Too large resource version")
    })
}

pub fn explain(error: &watcher::Error, resource: Resource, scope: &str, server: &str) -> String {
    let name = resource.as_str();
    match status(error) {
        Some(status) if status.code == 403 => {
            let otherwise = match resource {
                Resource::Pods if scope.is_empty() => {
                    ", or narrow the watch to namespaces where you have them (--namespaces)"
                }
                Resource::Pods => ", or leave that namespace out",
                Resource::Events => {
                    "; until then there are no image pull metrics, and no probe cause"
                }
                Resource::Jobs | Resource::ReplicaSets => {
                    "; until then pods are named after their direct owner"
                }
            };
            format!("forbidden. Grant list and watch on {name}{otherwise}")
        }
        Some(status) if status.code == 401 => {
            "unauthorized. The server refuses the credentials; reading them again".into()
        }
        Some(status) => {
            format!(
                "the server answered {}: {:?}. Trying again",
                status.code,
                clip(&status.message)
            )
        }
        None => format!("{}. Trying {} again", root_cause(error), server),
    }
}

/// Servers refuse with 400, 422 or a 500 in the stream. These others would stop a paged list too.
pub fn refuses_streaming(error: &watcher::Error) -> bool {
    status(error).is_some_and(|status| !matches!(status.code, 401 | 403 | 410 | 429 | 503))
}

fn status(error: &watcher::Error) -> Option<&kube::core::Status> {
    use watcher::Error::{InitialListFailed, WatchError, WatchFailed, WatchStartFailed};
    match error {
        InitialListFailed(kube::Error::Api(status))
        | WatchStartFailed(kube::Error::Api(status))
        | WatchFailed(kube::Error::Api(status))
        | WatchError(status) => Some(status),
        _ => None,
    }
}

fn root_cause(error: &watcher::Error) -> String {
    let causes = std::iter::successors(Some(error as &dyn Error), |error| (*error).source());
    match causes.last() {
        // A decoding error can quote what it was decoding.
        Some(cause) if !cause.is::<serde_json::Error>() => {
            clip(cause.to_string().lines().next().unwrap_or_default()).into()
        }
        _ => "the answer is not what an API server sends".into(),
    }
}
