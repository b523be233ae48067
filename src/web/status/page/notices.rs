//! Says why the page may not hold what its reader thinks that it does.

use maud::{Markup, html};

use crate::report::counted;
use crate::web::status::address::{Address, ROWS_ALONE, Section};
use crate::web::status::unmatched::{Unmatched, Why};
use crate::web::status::view::View;

pub fn all(view: &View) -> Markup {
    let ignored = &view.address.ignored_keys;
    html! {
        (blindness(view))
        @if let Some(sentence) = &view.unreadable_pods {
            p #unreadable .notice.alarm { strong { "This page may be missing problems. " } (sentence) }
        }
        @for name in &view.unmatched { (unmatched(&view.address, name)) }
        @if view.is_past_the_end() {
            (past_the_end(view))
        } @else if let Some(sentence) = view.lost_order() {
            p.notice { (sentence) " " a href=(view.address.at_page(1).link()) { "Go to the first" } }
        }
        @if !ignored.is_empty() {
            p.notice {
                "The address has “" (ignored.join("”, “")) "”, which narrows nothing. "
                "The filters are namespace, workload, node, pod and q."
            }
        }
    }
}

/// An empty page must not pass for good news.
fn blindness(view: &View) -> Markup {
    let down = &view.blind_watches;
    html! {
        @if let Some(first) = down.first() {
            p #blind .notice.alarm {
                strong { "blind: " (down.len()) " of " (view.status.watches.len()) " watches down. " }
                "This page may be missing problems. " (first.trouble()) " · "
                a href=(view.address.only(Section::Watches).link()) { "show the watches" }
            }
        }
    }
}

fn unmatched(address: &Address, unmatched: &Unmatched) -> Markup {
    let Unmatched { filter, name, why } = unmatched;
    let corrected = |meant: &str| {
        let names = filter.names(&address.selection).iter();
        let names = names.map(|other| if other == name { meant } else { other });
        address.with(*filter, &names.collect::<Vec<_>>())
    };
    html! {
        p.notice {
            (unmatched) " "
            @match why {
                Why::Gone => "What is remembered of it is below.",
                Why::FilteredOut => {
                    a href=(Address::new(filter.alone(name)).link()) { "Show it without them" }
                }
                Why::Unknown { nearest } if !nearest.is_empty() => {
                    "Did you mean "
                    @for (index, meant) in nearest.iter().enumerate() {
                        @if index > 0 { " or " }
                        a href=(corrected(meant).link()) { (meant) }
                    }
                    "?"
                }
                Why::Unknown { .. } | Why::NotWatched => {}
            }
        }
    }
}

fn past_the_end(view: &View) -> Markup {
    let address = &view.address;
    let total = address.section.map_or(0, |section| view.total(section));
    let pages = total.div_ceil(ROWS_ALONE).max(1);
    html! {
        p.notice {
            @if address.before.is_some() {
                "No older transitions are kept. "
                a href=(address.at_page(1).link()) { "Go to the newest" }
            } @else if address.cursor.is_some() {
                "The rows of this page are gone. "
                a href=(address.at_page(1).link()) { "Go to the first" }
            } @else {
                "There is no page " (address.page.get()) ": this table has " (counted(pages, "page")) ". "
                a href=(address.at_page(pages).link()) { "Go to the last" }
            }
        }
    }
}
