//! Names, times and states, written alike wherever they stand. A name's link keeps the other filters.

use std::fmt::Display;
use std::hash::Hash;

use maud::{Markup, html};

use crate::lifecycle::{Time, fingerprint};
use crate::report::others;
use crate::web::status::address::{Address, Section};
use crate::web::status::filter::Filter;
use crate::web::status::view::View;

/// A namespace, a type and a name.
pub type WorkloadKey<'a> = [&'a str; 3];

/// The script knows a row by its id from one refresh to the next.
pub fn row_id(section: &str, key: impl Hash) -> String {
    format!("{section}-{:x}", fingerprint(key))
}

pub fn badge(state: impl Display) -> Markup {
    html! { span class={ "badge " (state) } { (state) } }
}

/// Dragging over it selects the name, where a plain link would be carried away.
fn name_link(address: &Address, text: Markup) -> Markup {
    html! { a href=(address.link()) draggable="false" { (text) } }
}

pub fn workload_address(from: &Address, [namespace, kind, name]: WorkloadKey) -> Address {
    from.with(Filter::Namespace, &[namespace])
        .with(Filter::Workload, &[&format!("{kind}/{name}")])
}

pub fn workload(view: &View, key: WorkloadKey) -> Markup {
    let [namespace, kind, name] = key;
    let whole_namespace = view.address.with(Filter::Namespace, &[namespace]);
    let label = html! { span.dim { (kind) "/" } b { (name) } };
    html! {
        td.workload {
            (name_link(&whole_namespace, html! { (namespace) }))
            " "
            (name_link(&workload_address(&view.address, key), label))
        }
    }
}

pub fn pod_link(view: &View, namespace: &str, pod: &str) -> Markup {
    let address = view.address.with(Filter::Namespace, &[namespace]);
    name_link(&address.with(Filter::Pod, &[pod]), html! { (pod) })
}

/// One pod that stands for `total`.
pub fn pod(view: &View, key: WorkloadKey, pod: Option<&str>, total: usize) -> Markup {
    html! {
        td.pod {
            @if let Some(pod) = pod { (pod_link(view, key[0], pod)) }
            @if total > 1 {
                @let each = workload_address(&view.address, key).only(Section::Pods);
                " " a.more href=(each.link()) title="Show each pod" { (others(total).trim()) }
            }
        }
    }
}

pub fn node_link(view: &View, node: &str) -> Markup {
    name_link(&view.address.with(Filter::Node, &[node]), html! { (node) })
}

/// One node that stands for `total`.
pub fn node(view: &View, node: Option<&str>, total: usize) -> Markup {
    html! {
        td.node {
            @if let Some(node) = node {
                (node_link(view, node))
                @if view.lost_nodes.iter().any(|(lost, _)| *lost == node) {
                    " " span.bad { "lost" }
                }
                @if total > 1 { span.dim { (others(total)) } }
            }
        }
    }
}

/// A count of what can be seen.
pub fn at_least(view: &View, count: usize) -> String {
    match count {
        _ if !view.is_partly_blind() => count.to_string(),
        0 => "?".into(),
        _ => format!("{count}+"),
    }
}

/// Cuts an image's digest to its usual short form, since the whole would fill three lines.
pub fn with_short_digest(text: &str) -> String {
    const DIGITS_SHOWN: usize = 12;
    let Some((before, after)) = text.split_once("@sha256:") else {
        return text.into();
    };
    let rest = after.trim_start_matches(|c: char| c.is_ascii_hexdigit());
    match after.len() - rest.len() {
        ..=DIGITS_SHOWN => text.into(),
        _ => format!("{before}@sha256:{}…{rest}", &after[..DIGITS_SHOWN]),
    }
}

/// A short value. On a phone there are no headings, so `label` is put before it.
pub fn labelled(label: &str, value: Option<impl Display>) -> Markup {
    html! { td.short data-label=(label) { @if let Some(value) = value { (value) } } }
}

/// In UTC, and with the date unless that is today's.
pub fn clock(view: &View, time: Time) -> Markup {
    let full = format!("{time:.0}");
    let (date, of_day) = full
        .trim_end_matches('Z')
        .split_once('T')
        .unwrap_or_default();
    let is_today = view.now().to_string().starts_with(date);
    html! { time datetime=(full) title=(full) { @if !is_today { (date) " " } (of_day) } }
}
