//! Splits YAML into objects while holding only one: documents, or the entries under `items:`.

use std::io::{BufRead, Read};

use super::{CutOff, Fault, Found, LARGEST_OBJECT};
use crate::source::wire::Document;

pub fn split(
    mut input: impl BufRead,
    take: impl FnMut(Found) -> Result<(), Fault>,
) -> Result<CutOff, Fault> {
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
            return Err(Fault::Malformed(
                number,
                "this is binary data, not JSON or YAML".into(),
            ));
        }
        splitter.feed(number, &String::from_utf8_lossy(&bytes))?;
    }
    splitter.end()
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
        (self.place, self.first_line) = (place, line);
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
        match serde_saphyr::from_str::<Document>(&self.piece) {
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
                // Without the snippet, which would quote the object's environment.
                let message = error.without_snippet().to_string();
                let message = message.split(" at line ").next().unwrap_or_default();
                Err(Fault::Malformed(line, format!("invalid YAML: {message}")))
            }
        }
    }

    /// YAML that is cut off mostly still parses, so the last object must show that it is whole.
    fn end(mut self) -> Result<CutOff, Fault> {
        let ends_in_mid_line = !self.piece.ends_with('\n');
        let last_line = self.first_line + self.piece.lines().count().saturating_sub(1) as u64;
        let is_only_piece = self.first_line == 1;
        match self.parse() {
            Ok(None) => Ok(None),
            Ok(Some(found))
                if found.document.looks_whole() || (is_only_piece && !ends_in_mid_line) =>
            {
                (self.take)(found).map(|()| None)
            }
            Ok(Some(found)) if is_only_piece && !found.document.is_kubernetes() => {
                (self.take)(found).map(|()| None)
            }
            Ok(Some(_)) => Ok(Some(self.first_line)),
            Err(Fault::Malformed(line, _))
                if ends_in_mid_line && line >= last_line && !is_only_piece =>
            {
                Ok(Some(self.first_line))
            }
            Err(fault) => Err(fault),
        }
    }
}
