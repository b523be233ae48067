//! Cuts a ranked table into pages that neither repeat nor skip a row while the ranking changes.
//!
//! A page remembers the order that its table had, and its links name a place in that order. Rows
//! that have gone since drop out of it, and new ones join at its end.

use std::collections::{HashMap, VecDeque};
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use super::address::{Address, ROWS_ALONE};
use crate::lifecycle::fingerprint;

/// In all orders together, at 8 bytes each. Those that were read longest ago make room.
const ROWS_REMEMBERED: usize = 500_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cursor {
    order: u64,
    place: usize,
}

impl Cursor {
    pub fn parse(text: &str) -> Option<Self> {
        let (order, place) = text.split_once('-')?;
        Some(Self {
            order: u64::from_str_radix(order, 16).ok()?,
            place: place.parse().ok()?,
        })
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:x}-{}", self.order, self.place)
    }
}

pub struct Page {
    /// The index of each of its rows in the present ranking.
    pub rows: Vec<usize>,
    pub rows_before: usize,
    /// `None` also where that is the first page, which is always ranked anew.
    pub previous: Option<Cursor>,
    pub next: Option<Cursor>,
    /// The address names an order that is forgotten, so the present ranking stands in for it.
    pub has_lost_its_order: bool,
}

struct Order {
    id: u64,
    /// The fingerprint of the section and the filters.
    table: u64,
    rows: Vec<u64>,
}

/// The one that was read last is at the back.
#[derive(Clone, Default)]
pub struct Orders(Arc<Mutex<VecDeque<Order>>>);

impl Orders {
    /// `ranked` has a fingerprint of what each row is about, in the present ranking.
    pub fn page(&self, address: &Address, mut ranked: Vec<u64>) -> Page {
        let table = fingerprint(address.at_page(1).link());
        let mut orders = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut take = |id| {
            let index = (orders.iter()).position(|it| it.id == id && it.table == table);
            orders.remove(index?)
        };
        let named = address.cursor.and_then(|cursor| take(cursor.order));
        let has_lost_its_order = address.cursor.is_some() && named.is_none();
        let mut order = named.unwrap_or_else(|| {
            let (id, rows) = (fingerprint((table, &ranked)), Vec::new());
            take(id).unwrap_or(Order { id, table, rows })
        });

        let present = order.arrange(&mut ranked);
        let by_number = (address.page.get() - 1).saturating_mul(ROWS_ALONE);
        let first_place = address.cursor.map_or(by_number, |cursor| cursor.place);
        let start = present.partition_point(|(place, _)| *place < first_place);
        let cursor_at = |row: usize| {
            let (place, _) = *present.get(row).filter(|_| row > 0)?;
            let order = order.id;
            Some(Cursor { order, place })
        };
        let rows = present[start..].iter().take(ROWS_ALONE);
        let page = Page {
            rows: rows.map(|(_, index)| *index).collect(),
            rows_before: start,
            previous: cursor_at(start.saturating_sub(ROWS_ALONE)),
            next: cursor_at(start + ROWS_ALONE),
            has_lost_its_order,
        };

        if order.rows.len() > ROWS_ALONE {
            orders.push_back(order);
        }
        let mut remembered: usize = orders.iter().map(|order| order.rows.len()).sum();
        while let Some(oldest) = orders.pop_front_if(|_| remembered > ROWS_REMEMBERED) {
            remembered -= oldest.rows.len();
        }
        page
    }
}

impl Order {
    /// Gives the place here and the index in `ranked` of each row, in the order of their places.
    fn arrange(&mut self, ranked: &mut [u64]) -> Vec<(usize, usize)> {
        let mut unplaced = HashMap::with_capacity(ranked.len());
        for (index, row) in ranked.iter_mut().enumerate() {
            // Two rows can be about the same, such as two blocked controllers of one workload.
            while unplaced.contains_key(row) {
                *row = row.wrapping_add(1);
            }
            unplaced.insert(*row, index);
        }
        let known = self.rows.iter().enumerate();
        let known = known.filter_map(|(place, row)| Some((place, unplaced.remove(row)?)));
        let mut present: Vec<_> = known.collect();
        self.rows.reserve_exact(unplaced.len());
        for (index, row) in ranked.iter().enumerate() {
            if unplaced.contains_key(row) {
                present.push((self.rows.len(), index));
                self.rows.push(*row);
            }
        }
        present
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(cursor: Option<Cursor>) -> Address {
        let first = Address::parse("section=pods").ok().unwrap();
        Address { cursor, ..first }
    }

    fn ranking(rows: std::ops::Range<u64>) -> Vec<u64> {
        rows.map(fingerprint).collect()
    }

    #[test]
    fn every_row_that_stays_is_seen_once_however_the_others_come_go_and_move() {
        let (orders, mut random) = (Orders::default(), fastrand::Rng::with_seed(1));
        let (mut seen, mut cursor) = (Vec::new(), None);
        for round in 0.. {
            let mut ranked = ranking(round * 30..1_000 + round * 20);
            random.shuffle(&mut ranked);
            let page = orders.page(&at(cursor), ranked.clone());
            assert!(!page.has_lost_its_order && round < 10);
            seen.extend(page.rows.iter().map(|index| ranked[*index]));
            cursor = page.next;
            if cursor.is_none() {
                assert!(ranked.iter().all(|row| seen.contains(row)));
                break;
            }
        }
        seen.sort_unstable();
        assert!(seen.windows(2).all(|pair| pair[0] != pair[1]));
    }

    #[test]
    fn previous_leads_back_to_the_same_rows_even_if_all_are_about_the_same() {
        let orders = Orders::default();
        let page = |cursor| orders.page(&at(cursor), vec![7; 500]);
        let second = page(page(None).next);
        assert_eq!(second.rows, Vec::from_iter(200..400));
        assert_eq!(second.previous, None);
        assert_eq!(page(page(second.next).previous).rows, second.rows);
    }

    #[test]
    fn an_order_that_nobody_reads_makes_room_and_its_links_say_so() {
        let orders = Orders::default();
        let [read, unread] = [300, 301].map(|rows| orders.page(&at(None), ranking(0..rows)).next);
        for first in 0..5 {
            orders.page(&at(None), Vec::from_iter(first..first + 100_000));
            assert!(!orders.page(&at(read), ranking(0..300)).has_lost_its_order);
        }
        let page = orders.page(&at(unread), ranking(0..301));
        assert!(page.has_lost_its_order);
        assert_eq!(page.rows, Vec::from_iter(200..301));
    }
}
