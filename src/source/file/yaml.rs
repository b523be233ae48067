//! Splits YAML into objects while holding only one: documents, or the entries under `items:`.

use std::borrow::Cow;
use std::io::{BufRead, Read};

use serde_saphyr::options::NonFiniteFloatPolicy;

use super::fault::{Fault, LARGEST_OBJECT};
use super::{Ending, Found};
use crate::source::wire::Document;

pub fn split(
    mut input: impl BufRead,
    take: impl FnMut(Found) -> Result<(), Fault>,
) -> Result<Ending, Fault> {
    let mut splitter = Splitter {
        take,
        piece: String::new(),
        first_line: 1,
        place: Place::Document,
    };
    let mut bytes = Vec::new();
    for number in 1.. {
        bytes.clear();
        if input
            .by_ref()
            .take(LARGEST_OBJECT as u64 + 1)
            .read_until(b'\n', &mut bytes)?
            == 0
        {
            break;
        }
        if bytes.contains(&0) {
            return Err(Fault::Binary(number));
        }
        let line = String::from_utf8_lossy(&bytes);
        splitter.feed(number, &with_hash_as_text(&line))?;
    }
    splitter.end()
}

/// kubectl leaves a git SHA such as `123e456` unquoted, because it is too large for a number in
/// Go. No Kubernetes object holds a number in that form, so such a value is tagged as text.
fn with_hash_as_text(line: &str) -> Cow<'_, str> {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit());
    if let Some((before, value)) = line.trim_end().rsplit_once(' ')
        && before.ends_with([':', '-'])
        && let Some((mantissa, exponent)) = value.split_once(['e', 'E'])
        && is_digits(mantissa)
        && is_digits(exponent)
    {
        let rest = &line[before.len()..];
        return format!("{before} !!str{rest}").into();
    }
    line.into()
}

/// Reads as text all that kubectl or another writer may leave unquoted without meaning a number
/// or a boolean.
fn parser_options() -> serde_saphyr::Options {
    serde_saphyr::options! {
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        leading_zero_numbers_as_strings: true,
        underscored_numbers_as_strings: true,
        strict_booleans: true,
        with_snippet: false,
    }
}

/// Most of the library's messages quote a value, which can be a password from an environment.
/// Only those about syntax are passed on.
fn describe(error: &serde_saphyr::Error) -> &str {
    use serde_saphyr::Error;
    match error {
        Error::ExternalMessage { msg, .. } => msg.split(" at ").next().unwrap_or(msg),
        Error::DuplicateMappingKey { .. } => {
            "a key appears twice. If these are two objects, put a line of --- between them"
        }
        Error::Budget { .. } => "it is larger or more deeply nested than any Kubernetes object",
        Error::UnknownAnchor { .. } => "a value starts with * but is no alias. Put it in quotes",
        _ => "a value here cannot be read",
    }
}

const UNSEPARATED: &str =
    "an object and a list run into each other. Put a line of --- between them";

/// A key that the shell of a list does not have.
fn starts_an_objects_content(line: &str) -> bool {
    ["spec:", "status:", "involvedObject:", "regarding:"]
        .iter()
        .any(|key| line.starts_with(key))
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Document,
    /// Under `items:`, with the column of the entries' dashes once one was seen.
    Items(Option<usize>),
    /// The keys of a list that follow its items.
    AfterItems,
}

struct Splitter<F> {
    take: F,
    piece: String,
    first_line: u64,
    place: Place,
}

impl<F: FnMut(Found) -> Result<(), Fault>> Splitter<F> {
    fn feed(&mut self, number: u64, line: &str) -> Result<(), Fault> {
        let content = line.trim();
        let column = line.len() - line.trim_start().len();
        let is_entry = content == "-" || content.starts_with("- ");
        let is_blank = content.is_empty() || content.starts_with('#');
        match self.place {
            _ if column == 0
                && matches!(content.split([' ', '\t']).next(), Some("---" | "...")) =>
            {
                return self.begin(Place::Document, number + 1);
            }
            Place::Document | Place::AfterItems if column == 0 && content == "items:" => {
                if self.piece.lines().any(starts_an_objects_content) {
                    return Err(Fault::Malformed(number, UNSEPARATED.into()));
                }
                self.piece.clear();
                return self.begin(Place::Items(None), number + 1);
            }
            Place::Items(dash) if is_entry && dash.is_none_or(|dash| dash == column) => {
                self.begin(Place::Items(Some(column)), number)?;
                // With its dash blanked out, an entry is a document of its own.
                self.piece.push_str(&line.replacen('-', " ", 1));
            }
            Place::Items(_) if column == 0 && !is_blank => self.begin(Place::AfterItems, number)?,
            Place::AfterItems if starts_an_objects_content(line) => {
                return Err(Fault::Malformed(number, UNSEPARATED.into()));
            }
            Place::AfterItems => {}
            _ => self.piece.push_str(line),
        }
        if self.piece.len() > LARGEST_OBJECT {
            Err(Fault::TooLarge(self.first_line))
        } else {
            Ok(())
        }
    }

    /// Hands on the piece so far, and starts the next.
    fn begin(&mut self, place: Place, line: u64) -> Result<(), Fault> {
        if let Some(found) = self.parse()? {
            (self.take)(found)?;
        }
        self.piece.clear();
        self.place = place;
        self.first_line = line;
        Ok(())
    }

    fn parse(&self) -> Result<Option<Found>, Fault> {
        if self
            .piece
            .lines()
            .map(str::trim)
            .all(|line| line.is_empty() || line.starts_with('#'))
        {
            return Ok(None);
        }
        match serde_saphyr::from_str_with_options::<Document>(&self.piece, parser_options()) {
            Ok(document) => Ok(Some(Found {
                document,
                line: self.first_line,
                in_list: self.place != Place::Document,
            })),
            Err(error) => {
                let line = self.first_line
                    + error
                        .location()
                        .map_or(0, |place| place.line().saturating_sub(1));
                let message = describe(&error);
                Err(Fault::Malformed(line, format!("invalid YAML: {message}")))
            }
        }
    }

    /// YAML that is cut off mostly still parses, so the last object must show that it is whole.
    fn end(mut self) -> Result<Ending, Fault> {
        let ends_in_mid_line = !self.piece.ends_with('\n');
        let last_line = self.first_line + self.piece.lines().count().saturating_sub(1) as u64;
        let is_only_piece = self.first_line == 1;
        let cut_off = Ending::CutInRecord(self.first_line);
        let found = match self.parse() {
            Ok(Some(found)) => found,
            Ok(None) => return Ok(Ending::Whole),
            Err(Fault::Malformed(line, _))
                if ends_in_mid_line && line >= last_line && !is_only_piece =>
            {
                return Ok(cut_off);
            }
            Err(fault) => return Err(fault),
        };
        let is_whole_file = is_only_piece && !(ends_in_mid_line && found.document.is_kubernetes());
        if !found.document.looks_whole() && !is_whole_file {
            return Ok(cut_off);
        }
        (self.take)(found)?;
        Ok(Ending::Whole)
    }
}
