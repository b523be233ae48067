//! The tasks that run beside the one that owns the state.

use anyhow::{Context, anyhow};
use tokio::task::JoinSet;

/// None of them should ever end, and without one the rest would serve wrong numbers.
#[derive(Default)]
pub struct Tasks(JoinSet<anyhow::Error>);

impl Tasks {
    pub fn spawn(
        &mut self,
        name: &'static str,
        task: impl Future<Output = anyhow::Result<()>> + Send + 'static,
    ) {
        self.0.spawn(async move {
            task.await
                .err()
                .unwrap_or_else(|| anyhow!("{name} stopped"))
        });
    }

    /// Waits for the first to end, in whatever way.
    pub async fn failure(&mut self) -> anyhow::Error {
        match self.0.join_next().await {
            Some(ended) => ended
                .context("an internal task died")
                .unwrap_or_else(|error| error),
            None => std::future::pending().await,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_task_that_returns_fails_or_panics_is_a_failure() {
        let mut tasks = Tasks::default();
        tasks.spawn("one that lives", std::future::pending());
        tasks.spawn("the watch", async { Ok(()) });
        assert_eq!(tasks.failure().await.to_string(), "the watch stopped");
        tasks.spawn("the watch", async { Err(anyhow!("forbidden")) });
        assert_eq!(tasks.failure().await.to_string(), "forbidden");
        tasks.spawn("the watch", async { panic!("a bug") });
        assert_eq!(tasks.failure().await.to_string(), "an internal task died");
    }
}
