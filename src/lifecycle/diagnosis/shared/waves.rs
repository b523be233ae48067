//! Counts how often a shared cause has gained or lost victims.
//!
//! Alertmanager writes again whenever a group has changed, so a storm that keeps growing would never
//! stop giving messages. A wave is all the changes that one message of the example route tells of.

use crate::lifecycle::model::Time;
use crate::lifecycle::workloads::histories::Waves;

/// The route's `group_wait`, and a scrape.
const FIRST_WAVE_SECONDS: f64 = 90.0;
/// The route's `group_interval`.
const WAVE_SECONDS: f64 = 300.0;
/// Alertmanager's `repeat_interval`. A cause that is never mended must not hide its victims for good.
const COUNTED_FOR_SECONDS: f64 = 4.0 * 3600.0;

/// Takes in the present number of lasting victims, and returns the waves so far.
pub fn count(waves: &mut Option<Waves>, victims: usize, now: Time) -> u32 {
    waves.take_if(|waves| now.seconds_since(waves.began) >= COUNTED_FOR_SECONDS);
    match waves {
        Some(waves) => note_victims(waves, victims, now),
        None if victims > 0 => {
            *waves = Some(Waves {
                began: now,
                count: 1,
                victims,
                last_change: now,
            });
        }
        None => {}
    }
    waves.map_or(0, |waves| waves.count)
}

fn note_victims(waves: &mut Waves, victims: usize, now: Time) {
    if victims == waves.victims {
        return;
    }
    let message_of = |time: Time| {
        let after_the_first = time.seconds_since(waves.began) - FIRST_WAVE_SECONDS;
        (after_the_first / WAVE_SECONDS).ceil()
    };
    if message_of(now) > message_of(waves.last_change) {
        waves.count += 1;
    }
    waves.victims = victims;
    waves.last_change = now;
}
