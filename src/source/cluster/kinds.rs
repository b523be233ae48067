//! The slim types that kube's watcher decodes into.

use std::borrow::Cow;
use std::fmt::Debug;
use std::marker::PhantomData;

use k8s_openapi::NamespaceResourceScope;
use k8s_openapi::api::{apps, batch, core};
use kube::api::ObjectMeta;
use serde::{Deserialize, Deserializer};

use crate::lifecycle::Resource;
use crate::source::wire::{Document, Reading};

pub trait Kind: Clone + Debug + Send + Sync + 'static {
    const RESOURCE: Resource;
    /// The full type, which knows the resource's group, version and path.
    type Full: k8s_openapi::Resource;
}

macro_rules! kinds {
    ($($name:ident: $full:ty,)*) => {$(
        #[derive(Debug, Clone)]
        pub struct $name;

        impl Kind for $name {
            const RESOURCE: Resource = Resource::$name;
            type Full = $full;
        }
    )*};
}

kinds! {
    Pods: core::v1::Pod,
    Events: core::v1::Event,
    Jobs: batch::v1::Job,
    ReplicaSets: apps::v1::ReplicaSet,
}

#[derive(Debug, Clone)]
pub struct Slim<K> {
    /// Only the version, which is all that the watcher reads.
    meta: ObjectMeta,
    pub reading: Reading,
    kind: PhantomData<K>,
}

impl<'de, K: Kind> Deserialize<'de> for Slim<K> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let document = Document::deserialize(deserializer)?;
        let meta = ObjectMeta {
            resource_version: Some(document.version().to_owned()),
            ..ObjectMeta::default()
        };
        Ok(Self {
            meta,
            reading: document.read(K::RESOURCE),
            kind: PhantomData,
        })
    }
}

impl<K: Kind> kube::Resource for Slim<K> {
    type DynamicType = ();
    type Scope = NamespaceResourceScope;

    fn kind((): &()) -> Cow<'_, str> {
        <K::Full as k8s_openapi::Resource>::KIND.into()
    }
    fn group((): &()) -> Cow<'_, str> {
        <K::Full as k8s_openapi::Resource>::GROUP.into()
    }
    fn version((): &()) -> Cow<'_, str> {
        <K::Full as k8s_openapi::Resource>::VERSION.into()
    }
    fn plural((): &()) -> Cow<'_, str> {
        <K::Full as k8s_openapi::Resource>::URL_PATH_SEGMENT.into()
    }
    fn metadata_api() -> bool {
        matches!(K::RESOURCE, Resource::Jobs | Resource::ReplicaSets)
    }
    fn meta(&self) -> &ObjectMeta {
        &self.meta
    }
    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.meta
    }
}
