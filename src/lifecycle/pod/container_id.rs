//! A container's ID, packed, since one is kept for every running container.

use std::fmt;
use std::sync::Arc;

const RUNTIMES: [&str; 3] = ["containerd://", "cri-o://", "docker://"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ContainerId {
    /// One of [`RUNTIMES`] and 64 hexadecimal digits.
    Packed(u8, [u8; 32]),
    Verbatim(Arc<str>),
}

impl ContainerId {
    pub fn new(id: &str) -> Self {
        Self::pack(id).unwrap_or_else(|| Self::Verbatim(id.into()))
    }

    fn pack(id: &str) -> Option<Self> {
        let (runtime, hex) = (0..)
            .zip(RUNTIMES)
            .find_map(|(n, name)| Some((n, id.strip_prefix(name)?)))?;
        let digit = |byte: u8| match byte {
            b'0'..=b'9' => Some(byte - b'0'),
            b'a'..=b'f' => Some(byte - b'a' + 10),
            _ => None,
        };
        let hex: &[u8; 64] = hex.as_bytes().try_into().ok()?;
        let mut bytes = [0; 32];
        for (byte, [high, low]) in bytes.iter_mut().zip(hex.as_chunks().0) {
            *byte = digit(*high)? << 4 | digit(*low)?;
        }
        Some(Self::Packed(runtime, bytes))
    }
}

impl fmt::Display for ContainerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Verbatim(id) => f.write_str(id),
            Self::Packed(runtime, bytes) => {
                f.write_str(RUNTIMES[usize::from(*runtime)])?;
                bytes.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_id_reads_back_as_it_was_written() {
        let hex = "0123456789abcdef".repeat(4);
        let packed = format!("cri-o://{hex}");
        assert!(matches!(ContainerId::new(&packed), ContainerId::Packed(..)));
        for id in [
            packed,
            format!("docker://{}", hex.to_uppercase()),
            "containerd://é".into(),
            hex,
        ] {
            assert_eq!(ContainerId::new(&id).to_string(), id);
        }
    }
}
