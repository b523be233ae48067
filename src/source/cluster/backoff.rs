//! How long to wait before the next try.

use std::time::Duration;

const FIRST: Duration = Duration::from_millis(500);
const LONGEST: Duration = Duration::from_secs(30);

#[derive(Debug, Default)]
pub struct Backoff {
    pub failures: u32,
}

impl Backoff {
    /// Doubles up to [`LONGEST`], less up to a half at random, so that replicas spread out.
    pub fn next(&mut self) -> Duration {
        let ceiling = FIRST
            .saturating_mul(2_u32.saturating_pow(self.failures))
            .min(LONGEST);
        self.failures = self.failures.saturating_add(1);
        ceiling.mul_f64(1.0 - fastrand::f64() / 2.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn delays_double_with_jitter_and_stop_at_30_seconds() {
        fastrand::seed(1);
        let mut backoff = Backoff::default();
        let delays: Vec<_> = (0..100).map(|_| backoff.next().as_secs_f64()).collect();
        for (delay, ceiling) in delays.iter().zip(
            [0.5, 1.0, 2.0, 4.0, 8.0, 16.0]
                .into_iter()
                .chain([30.0; 94]),
        ) {
            assert!(
                (ceiling / 2.0..=ceiling).contains(delay),
                "{delay} for {ceiling}"
            );
        }
        assert!(delays[6..].windows(2).all(|pair| pair[0] != pair[1]));
    }
}
