//! A thread's message items: numbered, written once, and never changed but for their expiry.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::error::Result;
use crate::item::{Attributes, Item, text};
use crate::threads::check_format;
use crate::{Store, ThreadKey};

/// An item holds 400 KB, with its keys. A longer batch goes into several.
pub(crate) const PART_BYTES: usize = 350 << 10;
const CACHED_THREADS: usize = 16;
const CACHED_BYTES: usize = 4 << 20;

/// Messages that are stored together or not at all.
#[derive(Debug, Clone)]
pub struct Batch {
    pub text: Arc<str>,
    /// How many bytes of it a model would be sent.
    pub weight: usize,
}

/// The newest batches of a partition, oldest first, each with the lineage that it was written in.
#[derive(Debug, Clone, Default)]
pub(crate) struct Log {
    pub batches: Vec<(Arc<str>, Batch)>,
    /// The highest number in use.
    pub last: i64,
    /// Where the newest whole batch ends. Items beyond it are parts of one that may yet be finished.
    pub whole_until: i64,
}

impl Log {
    /// A thread that expired or was deleted may have left items behind; they have another lineage.
    pub fn batches_of(&self, lineage: &str) -> Vec<Batch> {
        self.batches
            .iter()
            .filter(|(own, _)| **own == *lineage)
            .map(|(_, batch)| batch.clone())
            .collect()
    }

    /// Drops the oldest batches that lie wholly beyond `weight` or `bytes`.
    pub fn trim(&mut self, weight: usize, bytes: usize) {
        let mut kept = (0, 0);
        let fits = self.batches.iter().rev().take_while(|(_, batch)| {
            let has_room = kept.0 < weight && kept.1 < bytes;
            kept = (kept.0 + batch.weight, kept.1 + batch.text.len());
            has_room
        });
        let dropped = self.batches.len() - fits.count();
        self.batches.drain(..dropped);
    }

    fn bytes(&self) -> usize {
        self.batches.iter().map(|(_, batch)| batch.text.len()).sum()
    }
}

/// The logs of the threads that this process last held, by partition and lineage.
#[derive(Default)]
pub(crate) struct Cache(VecDeque<(String, Arc<str>, Log)>);

impl Cache {
    pub fn take(&mut self, partition: &str) -> Option<(Arc<str>, Log)> {
        let (_, lineage, log) =
            self.0.remove(self.0.iter().position(|(known, ..)| known == partition)?)?;
        Some((lineage, log))
    }

    pub fn keep(&mut self, partition: String, lineage: Arc<str>, log: Log) {
        self.take(&partition);
        self.0.push_front((partition, lineage, log));
        while self.0.len() > CACHED_THREADS
            || self.0.iter().map(|(.., log)| log.bytes()).sum::<usize>() > CACHED_BYTES
        {
            self.0.pop_back();
        }
    }
}

pub(crate) fn sort_key(number: i64) -> String {
    format!("m#{number:010}")
}

impl Store {
    /// Reads back from the end, as far as the item numbered `after`, or until there is enough.
    pub(crate) async fn read_log(
        &self,
        key: &ThreadKey,
        after: i64,
        weight: usize,
        bytes: usize,
    ) -> Result<Log> {
        let query = self
            .query(&key.messages())
            .key_condition_expression("pk = :pk AND sk > :after")
            .expression_attribute_values(":after", text(sort_key(after)));
        let mut pages = query.scan_index_forward(false).into_paginator().send();
        let mut log = Log { batches: Vec::new(), last: after, whole_until: after };
        let (mut later_parts, mut read) = (Vec::new(), (0, 0));
        while read.0 < weight
            && read.1 < bytes
            && let Some(page) = pages.try_next().await?
        {
            for item in page.items.unwrap_or_default() {
                check_format(&item)?;
                let place = item
                    .text("sk")
                    .and_then(|sort| sort.strip_prefix("m#")?.parse().ok())
                    .unwrap_or(0);
                log.last = log.last.max(place);
                if item.number("part").is_some_and(|part| part > 0) {
                    later_parts.push(item);
                } else if let Some((lineage, batch)) =
                    assemble(&item, std::mem::take(&mut later_parts))
                {
                    read = (read.0 + batch.weight, read.1 + batch.text.len());
                    log.batches.push((lineage, batch));
                    log.whole_until =
                        log.whole_until.max(place + item.number("parts").unwrap_or(1) - 1);
                }
            }
        }
        log.batches.reverse();
        log.trim(weight, bytes);
        Ok(log)
    }
}

/// `None` for an item that is malformed, or whose writer died between its parts.
fn assemble(first: &Item, later_newest_first: Vec<Item>) -> Option<(Arc<str>, Batch)> {
    let parts = std::iter::once(first)
        .chain(later_newest_first.iter().rev())
        .filter(|part| part.text("turn") == first.text("turn"));
    let texts = parts.map(|part| part.text("messages")).collect::<Option<Vec<_>>>()?;
    let is_whole = texts.len() as i64 == first.number("parts").unwrap_or(1);
    let batch =
        Batch { text: texts.concat().into(), weight: first.number("weight")?.try_into().ok()? };
    is_whole.then_some((first.text("lineage")?.into(), batch))
}
