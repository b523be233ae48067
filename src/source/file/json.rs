//! Splits JSON into objects while holding only one: a stream of values, or the items of a list.
//!
//! serde_json cannot bound one object's size or resume inside a list, so this finds the
//! boundaries and leaves the parsing to it.

use std::io::BufRead;

use super::fault::{DEEPEST_NESTING, Fault, LARGEST_OBJECT};
use super::{Ending, Found};
use crate::source::wire::Document;

pub fn split(
    mut input: impl BufRead,
    mut take: impl FnMut(Found) -> Result<(), Fault>,
) -> Result<Ending, Fault> {
    let mut splitter = Splitter {
        line: 1,
        ..Splitter::default()
    };
    loop {
        let chunk = input.fill_buf()?;
        if chunk.is_empty() {
            return splitter.end();
        }
        let length = chunk.len();
        splitter.feed(chunk, &mut take)?;
        input.consume(length);
    }
}

/// The text of one value.
#[derive(Default)]
struct Piece {
    text: Vec<u8>,
    line: u64,
    /// The lines of the items that were lifted out of it.
    lifted_lines: u64,
}

impl Piece {
    fn parse_whole(&self) -> Result<Document, Fault> {
        self.parse()?
            .ok_or_else(|| Fault::Malformed(self.line, "invalid JSON".into()))
    }

    /// `None` where the text is right so far, but stops short.
    fn parse(&self) -> Result<Option<Document>, Fault> {
        match serde_json::from_slice(&self.text) {
            Ok(document) => Ok(Some(document)),
            Err(error) if error.is_eof() => Ok(None),
            Err(error) => {
                let message = error.to_string();
                let message = message
                    .rsplit_once(" at line ")
                    .map_or(message.as_str(), |(message, _)| message);
                // A line that ends inside a string is reported at the start of the next.
                let line = match error.column() {
                    0 => error.line() as u64 - 1,
                    _ => error.line() as u64,
                };
                Err(Fault::Malformed(
                    (self.line + self.lifted_lines + line).saturating_sub(1),
                    format!("invalid JSON: {message}"),
                ))
            }
        }
    }
}

#[derive(Default)]
struct Splitter {
    /// The top-level value, less the items of its list.
    outer: Piece,
    item: Piece,
    /// The depth between the items of the list that is being read.
    list_depth: Option<usize>,
    had_list: bool,
    depth: usize,
    in_string: bool,
    escaped: bool,
    line: u64,
}

impl Splitter {
    fn in_item(&self) -> bool {
        self.list_depth.is_some_and(|depth| self.depth > depth)
    }

    fn is_between_items(&self) -> bool {
        self.list_depth == Some(self.depth)
    }

    fn piece(&mut self) -> &mut Piece {
        if self.in_item() {
            &mut self.item
        } else {
            &mut self.outer
        }
    }

    fn feed(
        &mut self,
        mut chunk: &[u8],
        take: &mut impl FnMut(Found) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        while let Some(&byte) = chunk.first() {
            let is_plain =
                |byte: &u8| !matches!(byte, b'"' | b'\\' | b'\n' | b'{' | b'}' | b'[' | b']');
            let between_values = self.depth == 0 || (!self.in_string && self.is_between_items());
            let plain = if self.escaped || between_values {
                0
            } else {
                chunk.iter().take_while(|byte| is_plain(byte)).count()
            };
            if plain > 0 {
                self.piece().text.extend_from_slice(&chunk[..plain]);
            } else {
                self.step(byte, take)?;
            }
            chunk = &chunk[plain.max(1)..];
            if self.piece().text.len() > LARGEST_OBJECT {
                self.piece().parse()?;
                return Err(Fault::TooLarge(self.piece().line));
            }
        }
        Ok(())
    }

    fn step(
        &mut self,
        byte: u8,
        take: &mut impl FnMut(Found) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        if byte == b'\n' {
            self.line += 1;
        }
        if self.in_string {
            self.in_string = self.escaped || byte != b'"';
            self.escaped = !self.escaped && byte == b'\\';
            self.piece().text.push(byte);
            return Ok(());
        }
        let between_items = self.is_between_items();
        match byte {
            b'{' | b'[' => self.open(byte)?,
            b'}' | b']' if self.depth > 0 => self.close(byte, take)?,
            b'\n' if between_items => self.outer.lifted_lines += 1,
            b' ' | b'\t' | b'\r' | b',' if between_items => {}
            // The bytes of a BOM, which joining files leaves between their values.
            b' ' | b'\t' | b'\r' | b'\n' | 0xef | 0xbb | 0xbf if self.depth == 0 => {}
            // A list of strings or numbers.
            b'"' | b'0'..=b'9' if between_items => return Err(Fault::NotKubernetes(self.line)),
            _ if self.depth == 0 || between_items => {
                return Err(Fault::Malformed(
                    self.line,
                    "invalid JSON: expected an object".into(),
                ));
            }
            _ => {
                self.in_string = byte == b'"';
                self.piece().text.push(byte);
            }
        }
        Ok(())
    }

    fn open(&mut self, byte: u8) -> Result<(), Fault> {
        let before = self
            .outer
            .text
            .trim_ascii_end()
            .strip_suffix(b":")
            .map(<[u8]>::trim_ascii_end);
        let is_items = self.depth == 1
            && self.list_depth.is_none()
            && before.is_some_and(|key| key.ends_with(b"\"items\""));
        let starts_list = byte == b'[' && (self.depth == 0 || is_items);
        let starts_piece = self.depth == 0 || self.is_between_items();
        self.depth += 1;
        let line = self.line;
        let piece = self.piece();
        if starts_piece {
            piece.text.clear();
            piece.line = line;
            piece.lifted_lines = 0;
        }
        piece.text.push(byte);
        if starts_list {
            self.list_depth = Some(self.depth);
            self.had_list = true;
        }
        if self.depth > DEEPEST_NESTING {
            self.piece().parse()?;
            return Err(Fault::TooDeep(line));
        }
        Ok(())
    }

    fn close(
        &mut self,
        byte: u8,
        take: &mut impl FnMut(Found) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        self.piece().text.push(byte);
        if self.is_between_items() {
            self.list_depth = None;
        }
        self.depth -= 1;
        if self.depth == 0 {
            // The shell of a list is no object, but shows that the file was not empty.
            let in_list = self.had_list;
            self.had_list = false;
            take(Found {
                document: self.outer.parse_whole()?,
                line: self.outer.line,
                in_list,
            })?;
        } else if self.is_between_items() {
            self.outer.lifted_lines += self.line - self.item.line;
            take(Found {
                document: self.item.parse_whole()?,
                line: self.item.line,
                in_list: true,
            })?;
        }
        Ok(())
    }

    fn end(mut self) -> Result<Ending, Fault> {
        if self.depth == 0 {
            return Ok(Ending::Whole);
        }
        // A shell's prompt or an editor can put a line break after the cut.
        let line = if self.is_between_items() {
            self.line
        } else {
            self.piece().line
        };
        let piece = self.piece();
        let text = piece.text.trim_ascii_end();
        piece
            .text
            .truncate(text.strip_suffix(b"^C").unwrap_or(text).len());
        piece.parse()?;
        Ok(Ending::CutInRecord(line))
    }
}
