//! The frame of a section: its title, its table, and the links to its other pages.

use maud::{Markup, html};

use crate::web::status::address::Section;
use crate::web::status::view::View;

/// A heading, and the class that gives its column a width.
pub type Column = (&'static str, &'static str);

pub fn section(view: &View, section: Section, content: impl FnOnce() -> Markup) -> Markup {
    html! {
        @if view.shows(section) && !view.is_past_the_end() {
            section id=(section.as_str()) {
                h2 { (section.title()) }
                (content())
            }
        }
    }
}

pub fn table(columns: &[Column], bodies: Markup) -> Markup {
    html! {
        table {
            thead { tr { @for (heading, class) in columns {
                th scope="col" class=(class) { (heading) }
            } } }
            (bodies)
        }
    }
}

/// A table of one page's rows. With none, it says `if_empty`.
pub fn paged(
    view: &View,
    section: Section,
    columns: &[Column],
    if_empty: &str,
    rows: impl Iterator<Item = Markup>,
) -> Markup {
    html! {
        @if view.window(section).is_empty() {
            (emptiness(view, if_empty))
        } @else {
            (table(columns, html! { tbody { @for row in rows { (row) } } }))
            (pager(view, section))
        }
    }
}

/// `text` is for when there is nothing to show, and not merely nothing to be seen.
pub fn emptiness(view: &View, text: &str) -> Markup {
    html! {
        p.dim {
            @if !view.blind_watches.is_empty() {
                "Unknown, while a watch is down."
            } @else if view.unreadable_pods.is_some() {
                "Nothing among the pods that could be read."
            } @else if !view.unmatched.is_empty() {
                "Nothing in what this address selects."
            } @else {
                (text)
            }
        }
    }
}

fn pager(view: &View, section: Section) -> Markup {
    let address = &view.address;
    let (shown, total) = (view.window(section), view.total(section));
    html! {
        @if shown.len() < total {
            p.pager {
                @if address.section.is_none() {
                    "The first " (shown.len()) " of " (total) " · "
                    a href=(address.only(section).link()) { "show all" }
                } @else {
                    "Rows " (shown.start + 1) " to " (shown.end) " of " (total)
                    @if section == Section::Transitions && shown.start > 0 {
                        " · " a href=(address.at_page(1).link()) { "newest" }
                    } @else if let Some(previous) = view.previous_page() {
                        " · " a href=(previous.link()) rel="prev" { "previous" }
                    }
                    @if let Some(next) = view.next_page() {
                        " · " a href=(next.link()) rel="next" { "next" }
                    }
                }
            }
        }
    }
}
