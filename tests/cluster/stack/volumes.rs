//! Persistent volumes, which this cluster has nothing to provision.

use std::path::PathBuf;

use serde_json::json;

use super::release::NAME;
use crate::harness::{Namespace, directory};

/// Makes a volume for one replica's claim, and returns its folder. Like a new disk, it belongs to
/// root, so the exporter can write there only through the pod's `fsGroup`.
pub fn provide_volume(home: &Namespace, ordinal: u8) -> PathBuf {
    let name = format!("{}-{ordinal}", home.name);
    let folder = directory().join("volumes").join(&name);
    std::fs::create_dir_all(&folder).unwrap();
    let any_node = json!({"key": "kubernetes.io/hostname", "operator": "Exists"});
    home.apply(&[json!({
        "apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name},
        "spec": {
            "capacity": {"storage": "1Gi"},
            "accessModes": ["ReadWriteOnce"],
            "local": {"path": folder},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [any_node]}]}},
            "claimRef": {"namespace": home.name, "name": format!("state-{NAME}-{ordinal}")},
        },
    })]);
    folder
}
