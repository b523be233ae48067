//! Bounds the memory of answers that clients have not finished reading.
//!
//! An answer is held compressed, at a thirtieth of its size, and inflated as a client that wants it
//! plain reads on. Past a budget the oldest is cut off, so that slow clients cannot lock others out.

use std::collections::VecDeque;
use std::io::{self, Cursor, Read};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use axum::body::Body;
use flate2::bufread::GzDecoder;

const BUDGET: usize = 16 << 20;
const CHUNK: u64 = 16 << 10;

/// Emptied when it is cut off.
type Source = Mutex<Option<Box<dyn Read + Send>>>;

#[derive(Default)]
pub struct Bodies {
    /// With their sizes, the oldest first.
    unfinished: Mutex<VecDeque<(Weak<Source>, usize)>>,
}

impl Bodies {
    pub fn stream(&self, mut gzipped: Vec<u8>, as_gzip: bool) -> Body {
        gzipped.shrink_to_fit();
        let (size, gzipped) = (gzipped.len(), Cursor::new(gzipped));
        let reader: Box<dyn Read + Send> = if as_gzip {
            Box::new(gzipped)
        } else {
            Box::new(GzDecoder::new(gzipped))
        };
        let source = Arc::new(Mutex::new(Some(reader)));
        self.admit(&source, size);
        Body::from_stream(futures::stream::iter(std::iter::from_fn(move || {
            next_chunk(&source).transpose()
        })))
    }

    fn admit(&self, source: &Arc<Source>, size: usize) {
        let mut unfinished = self
            .unfinished
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        unfinished.retain(|(source, _)| source.strong_count() > 0);
        while unfinished.iter().map(|(_, size)| size).sum::<usize>() + size > BUDGET
            && let Some((oldest, _)) = unfinished.pop_front()
        {
            if let Some(oldest) = oldest.upgrade() {
                oldest.lock().unwrap_or_else(PoisonError::into_inner).take();
            }
        }
        unfinished.push_back((Arc::downgrade(source), size));
    }
}

fn next_chunk(source: &Source) -> io::Result<Option<Vec<u8>>> {
    let mut source = source.lock().unwrap_or_else(PoisonError::into_inner);
    let reader = source
        .as_mut()
        .ok_or_else(|| io::Error::other("the client was too slow"))?;
    let mut chunk = Vec::with_capacity(CHUNK as usize);
    reader.take(CHUNK).read_to_end(&mut chunk)?;
    Ok((!chunk.is_empty()).then_some(chunk))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn past_the_budget_the_oldest_unread_answer_is_cut_off() {
        let bodies = Bodies::default();
        let [first, second, third] = [(); 3].map(|()| bodies.stream(vec![0; BUDGET / 2], true));
        let read = async |body| {
            axum::body::to_bytes(body, usize::MAX)
                .await
                .ok()
                .map(|bytes| bytes.len())
        };
        assert_eq!(
            [read(first).await, read(second).await, read(third).await],
            [None, Some(BUDGET / 2), Some(BUDGET / 2)]
        );
    }
}
