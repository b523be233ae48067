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
use futures::stream;

const BUDGET: usize = 16 << 20;
const CHUNK: u64 = 16 << 10;

/// `None` once it is cut off.
type Gzipped = Mutex<Option<Box<[u8]>>>;
type Decoder = GzDecoder<Answer>;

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
    pub fn gzipped_body(mut self) -> Body {
        let chunks = std::iter::from_fn(move || next_chunk(&mut self).transpose());
        Body::from_stream(stream::iter(chunks))
    }

    pub fn plain_body(self) -> Body {
        // In a task of its own, which gives up its turn even if the client has stopped reading.
        let inflate = async |decoder| tokio::spawn(inflate_in_turn(decoder)).await?;
        Body::from_stream(stream::try_unfold(GzDecoder::new(self), inflate))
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

/// Inflates one chunk at a time for all clients together, and lets every other task run between
/// two. A probe or a gzipped scrape then waits for one chunk, not for a hundred clients' answers.
async fn inflate_in_turn(mut decoder: Decoder) -> io::Result<Option<(Vec<u8>, Decoder)>> {
    static TURN: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());
    let _turn = TURN.lock().await;
    tokio::task::yield_now().await;
    let chunk = next_chunk(&mut decoder)?;
    Ok(chunk.map(|chunk| (chunk, decoder)))
}

fn next_chunk(reader: &mut impl Read) -> io::Result<Option<Vec<u8>>> {
    let mut chunk = Vec::with_capacity(CHUNK as usize);
    reader.take(CHUNK).read_to_end(&mut chunk)?;
    Ok((!chunk.is_empty()).then_some(chunk))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::{Compression, write::GzEncoder};
    use tokio::task::JoinSet;

    use super::*;

    async fn length(answer: Answer) -> Option<usize> {
        let bytes = axum::body::to_bytes(answer.gzipped_body(), usize::MAX).await;
        bytes.ok().map(|bytes| bytes.len())
    }

    #[tokio::test]
    async fn other_tasks_run_after_each_chunk_however_many_clients_want_theirs_inflated() {
        let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
        gzip.write_all(&[0; 2 * CHUNK as usize]).unwrap();
        let answer = Bodies::default().hold(gzip.finish().unwrap());
        let read = || axum::body::to_bytes(answer.clone().plain_body(), usize::MAX);
        let mut clients = JoinSet::from_iter((0..20).map(|_| read()));

        let mut turns_for_others = 0;
        while !clients.is_empty() {
            while let Some(body) = clients.try_join_next() {
                assert_eq!(body.unwrap().unwrap().len(), 2 * CHUNK as usize);
            }
            tokio::task::yield_now().await;
            turns_for_others += 1;
        }
        assert!(turns_for_others >= 20 * 2, "{turns_for_others}");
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
