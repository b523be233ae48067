//! Bounds the memory of answers that clients have not finished reading.
//!
//! An answer is held once for all its readers, compressed to a thirtieth of its size, and inflated
//! as a client that wants it plain reads on. Past a budget the oldest is cut off, so that slow
//! clients cannot lock others out.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use axum::body::Body;
use flate2::read::GzDecoder;

const BUDGET: usize = 16 << 20;
const CHUNK: u64 = 16 << 10;

/// `None` once it is cut off.
type Gzipped = Mutex<Option<Box<[u8]>>>;

#[derive(Default)]
pub struct Bodies {
    /// With their sizes, the oldest first.
    unfinished: VecDeque<(Weak<Gzipped>, usize)>,
}

impl Bodies {
    pub fn hold(&mut self, gzipped: Vec<u8>) -> Answer {
        let size = gzipped.len();
        self.make_room(size);
        let gzipped = Arc::new(Mutex::new(Some(gzipped.into_boxed_slice())));
        self.unfinished.push_back((Arc::downgrade(&gzipped), size));
        Answer {
            gzipped,
            position: 0,
        }
    }

    fn make_room(&mut self, needed: usize) {
        self.unfinished
            .retain(|(gzipped, _)| gzipped.strong_count() > 0);
        while self.size() + needed > BUDGET
            && let Some((oldest, _)) = self.unfinished.pop_front()
        {
            if let Some(oldest) = oldest.upgrade() {
                oldest.lock().unwrap_or_else(PoisonError::into_inner).take();
            }
        }
    }

    fn size(&self) -> usize {
        self.unfinished.iter().map(|(_, size)| size).sum()
    }
}

/// One client's place in an answer.
#[derive(Clone)]
pub struct Answer {
    gzipped: Arc<Gzipped>,
    position: usize,
}

impl Answer {
    pub fn gzipped_body(self) -> Body {
        stream(self)
    }

    pub fn plain_body(self) -> Body {
        stream(GzDecoder::new(self))
    }
}

impl Read for Answer {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let gzipped = self.gzipped.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(gzipped) = gzipped.as_deref() else {
            return Err(io::Error::other("the client was too slow"));
        };
        let length = (&gzipped[self.position..]).read(buffer)?;
        self.position += length;
        Ok(length)
    }
}

fn stream(mut reader: impl Read + Send + 'static) -> Body {
    let chunks = std::iter::from_fn(move || next_chunk(&mut reader).transpose());
    Body::from_stream(futures::stream::iter(chunks))
}

fn next_chunk(reader: &mut impl Read) -> io::Result<Option<Vec<u8>>> {
    let mut chunk = Vec::with_capacity(CHUNK as usize);
    reader.take(CHUNK).read_to_end(&mut chunk)?;
    Ok((!chunk.is_empty()).then_some(chunk))
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn length(answer: Answer) -> Option<usize> {
        let bytes = axum::body::to_bytes(answer.gzipped_body(), usize::MAX).await;
        bytes.ok().map(|bytes| bytes.len())
    }

    #[tokio::test]
    async fn past_the_budget_the_oldest_unread_answer_is_cut_off() {
        let mut bodies = Bodies::default();
        let [first, second, third] = [(); 3].map(|()| bodies.hold(vec![0; BUDGET / 2]));
        assert_eq!(length(first).await, None);
        assert_eq!(length(second.clone()).await, Some(BUDGET / 2));
        assert_eq!(length(second).await, Some(BUDGET / 2));
        assert_eq!(length(third).await, Some(BUDGET / 2));
    }
}
