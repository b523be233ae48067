//! What the query of an address asks for, and the links to other addresses.

use std::num::NonZeroUsize;
use std::ops::Range;

use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

use super::filter::Filter;
use super::paging::Cursor;
use crate::lifecycle::SharedKind;
use crate::report::Selection;

/// The rows of a section that has a page to itself.
pub const ROWS_ALONE: usize = 200;
/// Every link on the page repeats the filters.
const LONGEST_QUERY: usize = 8_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Section {
    Problems,
    Pods,
    Failures,
    Nodes,
    Transitions,
    Watches,
}

impl Section {
    pub fn as_str(self) -> &'static str {
        self.into()
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Problems => "Wrong now",
            Self::Pods => "Pods",
            Self::Failures => "Failed lately",
            Self::Nodes => "By node",
            Self::Transitions => "Latest transitions",
            Self::Watches => "Watches",
        }
    }

    fn rows_beside_others(self) -> usize {
        match self {
            Self::Problems | Self::Pods | Self::Transitions => 30,
            Self::Failures => 20,
            Self::Watches => 10,
            Self::Nodes => 5,
        }
    }
}

/// Whose problems to list.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Blame {
    Own,
    Shared(SharedKind),
}

impl Blame {
    pub fn of(shared_cause: Option<SharedKind>) -> Self {
        shared_cause.map_or(Self::Own, Self::Shared)
    }

    fn parse(text: &str) -> Option<Self> {
        let kind = SharedKind::deserialize(StrDeserializer::<Error>::new(text));
        let shared = kind.ok().map(Self::Shared);
        shared.or((text == Self::Own.as_str()).then_some(Self::Own))
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Own => "none",
            Self::Shared(kind) => kind.as_str(),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Address {
    pub selection: Selection,
    /// The one section to show. Without it, the top of each is shown.
    pub section: Option<Section>,
    pub page: NonZeroUsize,
    /// Only the transitions older than this position. New ones would push a page number along.
    pub before: Option<u64>,
    /// Where the page of any other table begins.
    pub cursor: Option<Cursor>,
    pub blame: Option<Blame>,
    pub is_paused: bool,
    /// Keys that are nothing like ours. Proxies add their own, so these are no error.
    pub ignored_keys: Vec<String>,
}

pub struct BadAddress {
    /// What is wrong, and what to write.
    pub advice: String,
    /// What could be understood of it.
    pub remainder: Box<Address>,
}

impl Address {
    pub fn new(selection: Selection) -> Self {
        Self {
            selection,
            section: None,
            page: NonZeroUsize::MIN,
            before: None,
            cursor: None,
            blame: None,
            is_paused: false,
            ignored_keys: Vec::new(),
        }
    }

    pub fn parse(query: &str) -> Result<Self, BadAddress> {
        let mut address = Self::new(Selection::default());
        let mut advice = None;
        if query.len() > LONGEST_QUERY {
            let limit = format!("the address has over {LONGEST_QUERY} characters; use fewer names");
            advice = Some(limit);
        } else {
            for (key, value) in form_urlencoded::parse(query.as_bytes()) {
                advice = advice.or(address.read(&key, &value).err());
            }
        }
        match advice.or_else(|| address.contradiction().map(String::from)) {
            None => Ok(address),
            Some(advice) => Err(BadAddress {
                advice,
                remainder: Box::new(Self::new(address.selection)),
            }),
        }
    }

    fn read(&mut self, key: &str, value: &str) -> Result<(), String> {
        if let Some(filter) = Filter::with_key(key) {
            let names = value.split(',').map(str::trim);
            let known = filter.names_mut(&mut self.selection);
            for name in names.filter(|name| !name.is_empty()) {
                if !known.iter().any(|known| known == name) {
                    known.push(name.into());
                }
            }
            return Ok(());
        }
        match key {
            "section" => {
                let advice =
                    "section must be problems, pods, failures, nodes, transitions or watches";
                self.section = Some(value.parse().map_err(|_| advice)?);
            }
            "page" => {
                let advice = "page must be a number from 1 on";
                self.page = value.parse().map_err(|_| advice)?;
            }
            "before" => {
                let advice = "before must be the number from the link to older transitions";
                self.before = Some(value.parse().map_err(|_| advice)?);
            }
            "cursor" => {
                let advice = "cursor must be the one from the link to the next page";
                self.cursor = Some(Cursor::parse(value).ok_or(advice)?);
            }
            "shared_cause" => {
                let advice = "shared_cause must be node, registry, capacity, sandbox, mount, \
                    admission, widespread or none";
                self.blame = Some(Blame::parse(value).ok_or(advice)?);
                self.section.get_or_insert(Section::Problems);
            }
            "refresh" if value == "off" => self.is_paused = true,
            _ => match key_meant_by(key) {
                Some(meant) => {
                    let advice = format!("there is no key {key}; did you mean {meant}?");
                    return self.read(meant, value).and(Err(advice));
                }
                None => self.ignored_keys.push(key.into()),
            },
        }
        Ok(())
    }

    fn contradiction(&self) -> Option<&'static str> {
        let has_page = self.page > NonZeroUsize::MIN;
        if has_page && self.section.is_none() {
            Some("page needs a section, such as section=problems")
        } else if self.before.is_some() && (has_page || !self.is_only(Section::Transitions)) {
            Some("before needs section=transitions, and no page")
        } else if self.cursor.is_some() && (has_page || self.ranked_section().is_none()) {
            Some("cursor needs a section other than transitions, and no page")
        } else if self.blame.is_some() && !self.is_only(Section::Problems) {
            Some("shared_cause narrows only section=problems")
        } else {
            None
        }
    }

    /// Only a query, so that it also works behind a proxy that adds a path.
    pub fn link(&self) -> String {
        let mut query = form_urlencoded::Serializer::new(String::new());
        for (filter, names) in Filter::all_of(&self.selection) {
            query.append_pair(filter.key(), &names.join(","));
        }
        if let Some(section) = self.section {
            query.append_pair("section", section.as_str());
        }
        if let Some(blame) = self.blame {
            query.append_pair("shared_cause", blame.as_str());
        }
        if self.page > NonZeroUsize::MIN {
            query.append_pair("page", &self.page.to_string());
        }
        if let Some(position) = self.before {
            query.append_pair("before", &position.to_string());
        }
        if let Some(cursor) = self.cursor {
            query.append_pair("cursor", &cursor.to_string());
        }
        if self.is_paused {
            query.append_pair("refresh", "off");
        }
        format!("?{}", query.finish())
    }

    /// Every section, under the same filters.
    pub fn front(&self) -> Self {
        Self::new(self.selection.clone())
    }

    /// Every section, with one filter changed and the others kept.
    pub fn with(&self, filter: Filter, names: &[&str]) -> Self {
        let mut address = self.front();
        let names = names.iter().map(|name| name.to_string());
        *filter.names_mut(&mut address.selection) = names.collect();
        address
    }

    pub fn only(&self, section: Section) -> Self {
        Self {
            section: Some(section),
            ..self.front()
        }
    }

    pub fn blaming(&self, blame: Blame) -> Self {
        Self {
            blame: Some(blame),
            ..self.only(Section::Problems)
        }
    }

    pub fn at_page(&self, page: usize) -> Self {
        Self {
            section: self.section,
            blame: self.blame,
            page: NonZeroUsize::new(page).unwrap_or(NonZeroUsize::MIN),
            ..self.front()
        }
    }

    /// With `None`, the first page.
    pub fn at_cursor(&self, cursor: Option<Cursor>) -> Self {
        Self {
            cursor,
            ..self.at_page(1)
        }
    }

    pub fn is_first_page(&self) -> bool {
        self.page == NonZeroUsize::MIN && self.before.is_none() && self.cursor.is_none()
    }

    /// The one section to show, if its rows can change places.
    pub fn ranked_section(&self) -> Option<Section> {
        self.section.filter(|it| *it != Section::Transitions)
    }

    pub fn is_only(&self, section: Section) -> bool {
        self.section == Some(section)
    }

    /// Which of a section's rows this page holds, by its number alone.
    pub fn window(&self, section: Section, total: usize) -> Range<usize> {
        let most = match self.section {
            None => section.rows_beside_others(),
            Some(only) if only == section => ROWS_ALONE,
            Some(_) => 0,
        };
        let start = (self.page.get() - 1).saturating_mul(ROWS_ALONE).min(total);
        start..total.min(start + most)
    }
}

/// It takes one slip, and not in the first letter: a login's `code` is no misspelt `node`.
fn key_meant_by(key: &str) -> Option<&'static str> {
    let key = key.to_lowercase();
    let mut ours = ["namespace", "workload", "node", "pod", "section", "page"].into_iter();
    ours.find(|ours| key.starts_with(&ours[..1]) && strsim::osa_distance(&key, ours) <= 1)
}
