//! Damages input at random, for the tests of the readers.

/// Bytes that mean much in JSON, YAML or protobuf.
const TELLING_BYTES: &[u8] = b"\0\x7f\x80\xff\"\\{}[]:,-&*\n ";

/// A copy with a few bytes changed, dropped or repeated.
pub fn mutate(original: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..random.usize(1..=4) {
        let start = random.usize(..bytes.len());
        let end = bytes.len().min(start + random.usize(1..40));
        match random.u8(..4) {
            0 => bytes[start] = random.u8(..),
            1 => bytes[start] = TELLING_BYTES[random.usize(..TELLING_BYTES.len())],
            2 => drop(bytes.drain(start..end)),
            _ => drop(bytes.splice(start..start, bytes[start..end].to_vec())),
        }
    }
    bytes
}
