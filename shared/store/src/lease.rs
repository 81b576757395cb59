//! One turn's hold on a thread. The lease keeps turns apart; if it lapses, numbered conditional
//! writes still keep a stale holder from writing into another's history.

use std::collections::VecDeque;
use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

use aws_sdk_dynamodb::operation::update_item::builders::UpdateItemFluentBuilder;
use aws_sdk_dynamodb::types::{AttributeValue, ReturnValue};
use futures_util::{StreamExt, TryStreamExt, stream};

use crate::error::{Result, StoreError};
use crate::item::{Attributes, DAY, FORMAT, Item, item, now, now_in_milliseconds, number, text};
use crate::messages::{Batch, Log, PART_BYTES, sort_key};
use crate::threads::{check_format, held, is_alive};
use crate::{Store, ThreadKey};

const WAIT_FOR_HOLDER: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(100);
/// Message items outlive their head by this much, so their expiry is renewed weekly, not every turn.
const EXPIRY_SLACK: i64 = 7 * DAY;
/// The most that is read to fill a model's history; stored results are larger than what it is sent.
const MOST_BYTES: usize = 2 << 20;

pub struct Lease {
    renewal: Renewal,
    lineage: Arc<str>,
    log: Log,
    weight: usize,
    /// Numbered items that are not yet known to be stored. Writing one again changes nothing.
    unwritten: VecDeque<Item>,
}

/// Keeps a lease alive from beside the work.
#[derive(Clone)]
pub struct Renewal {
    store: Store,
    key: ThreadKey,
    turn: String,
}

impl Store {
    /// Takes the thread for a turn, and reads the newest `weight` of it. `title` is for a new thread.
    pub async fn lease(
        &self,
        key: &ThreadKey,
        turn: &str,
        title: &str,
        weight: usize,
    ) -> Result<Lease> {
        let renewal = Renewal { store: self.clone(), key: key.clone(), turn: turn.to_owned() };
        let cached =
            self.cache.lock().unwrap_or_else(PoisonError::into_inner).take(&key.messages());
        let early_read = async {
            if cached.is_some() {
                None
            } else {
                self.read_log(key, 0, weight, MOST_BYTES).await.ok()
            }
        };
        let (before, early_read) = tokio::join!(renewal.acquire(title), early_read);
        let (before, waited) = before?;
        let lineage: Arc<str> = before.text("lineage").unwrap_or(turn).into();
        let known = cached
            .filter(|(own, _)| *own == lineage)
            .map(|(_, log)| log)
            .or(early_read.filter(|_| !waited));
        let mut lease =
            Lease { renewal, lineage, log: Log::default(), weight, unwritten: VecDeque::new() };
        match lease.catch_up(known, &before).await {
            Ok(()) => Ok(lease),
            Err(error) => {
                let _ = lease
                    .renewal
                    .as_holder("SET held_until = :zero", [(":zero", number(0))])
                    .send()
                    .await;
                Err(error)
            }
        }
    }
}

impl Lease {
    pub fn batches(&self) -> Vec<Batch> {
        self.log.batches_of(&self.lineage)
    }

    pub fn renewal(&self) -> Renewal {
        self.renewal.clone()
    }

    /// Queues a batch for the next [`Lease::flush`].
    pub fn append(&mut self, batch: Batch) {
        let Renewal { store, key, turn } = &self.renewal;
        let (mut rest, mut parts) = (&*batch.text, Vec::new());
        while !rest.is_empty() {
            let (part, later) = rest.split_at(rest.floor_char_boundary(PART_BYTES));
            parts.push(part);
            rest = later;
        }
        for (index, part) in parts.iter().enumerate() {
            self.log.last += 1;
            self.unwritten.extend(item([
                ("pk", text(key.messages())),
                ("sk", text(sort_key(self.log.last))),
                ("v", number(FORMAT)),
                ("ttl", number(now() + store.history_seconds + EXPIRY_SLACK)),
                ("lineage", text(&*self.lineage)),
                ("turn", text(turn)),
                ("part", number(index)),
                ("parts", number(parts.len())),
                ("weight", number(batch.weight)),
                ("messages", text(*part)),
            ]));
        }
        self.log.batches.push((self.lineage.clone(), batch));
        self.log.whole_until = self.log.last;
    }

    /// Stores what is queued, in order. It is safe to drop midway and call again.
    pub async fn flush(&mut self) -> Result<()> {
        let Renewal { store, turn, .. } = &self.renewal;
        while let Some(next) = self.unwritten.front() {
            let put = store.client.put_item().table_name(&store.table).set_item(Some(next.clone()));
            put.condition_expression("attribute_not_exists(pk) OR turn = :turn")
                .expression_attribute_values(":turn", text(turn))
                .send()
                .await?;
            self.unwritten.pop_front();
        }
        Ok(())
    }

    /// Stores what is queued and lets the thread go, in one round trip. The head records the last
    /// item, so a next turn that comes between the two knows to wait for it.
    pub async fn release(mut self, ended: Option<String>) -> Result<()> {
        let last = (":last", number(self.log.last));
        let release = match ended {
            Some(ended) => self.renewal.as_holder(
                "SET last_item = :last, ended = :ended REMOVE holder",
                [last, (":ended", text(ended))],
            ),
            None => self.renewal.as_holder("SET last_item = :last REMOVE holder, ended", [last]),
        };
        let (flushed, released) = tokio::join!(self.flush(), release.send());
        // A lease that cannot be released lapses by itself. One that is gone may mean that the
        // thread was deleted, and then what this turn wrote since must go too.
        if let Ok(false) = held(released.map_err(Into::into)) {
            let _ = self.renewal.store.remove_orphans(&self.renewal.key).await;
        }
        flushed?;
        self.log.trim(self.weight, MOST_BYTES);
        let Renewal { store, key, .. } = self.renewal;
        store.cache.lock().unwrap_or_else(PoisonError::into_inner).keep(
            key.messages(),
            self.lineage,
            self.log,
        );
        Ok(())
    }

    /// Lets the thread go as it was found, for a turn that is refused.
    pub async fn withdraw(self) {
        let last = self.log.last - self.unwritten.len() as i64;
        let _ = self
            .renewal
            .as_holder("SET last_item = :last REMOVE holder", [(":last", number(last))])
            .send()
            .await;
    }

    async fn catch_up(&mut self, known: Option<Log>, before: &Item) -> Result<()> {
        let Renewal { store, key, .. } = &self.renewal;
        let promised = before.number("last_item").unwrap_or(0);
        // A holder that died has not said how far it got.
        let mut is_current = !before.contains_key("holder")
            && known.as_ref().is_some_and(|log| log.last >= promised);
        self.log = known.unwrap_or_default();
        for wait in [0, 20, 100, 400] {
            if is_current {
                break;
            }
            if wait > 0 {
                tokio::time::sleep(Duration::from_millis(wait)).await;
            }
            let newer = store.read_log(key, self.log.whole_until, self.weight, MOST_BYTES).await?;
            self.log.batches.extend(newer.batches);
            (self.log.last, self.log.whole_until) = (newer.last, newer.whole_until);
            is_current = self.log.last >= promised;
        }
        self.log.trim(self.weight, MOST_BYTES);
        if before.number("items_until").is_some_and(|until| until < now() + store.history_seconds) {
            self.extend_items().await?;
        }
        Ok(())
    }

    async fn extend_items(&self) -> Result<()> {
        let Renewal { store, key, .. } = &self.renewal;
        let until = number(now() + store.history_seconds + EXPIRY_SLACK);
        let own = store
            .query(&key.messages())
            .filter_expression("lineage = :lineage")
            .expression_attribute_values(":lineage", text(&*self.lineage));
        let extend = |key: Item| {
            let update = store
                .update(Some(key), "SET #ttl = :until")
                .condition_expression("attribute_exists(pk)")
                .expression_attribute_values(":until", until.clone());
            async move { held(update.send().await.map_err(Into::into)).map(drop) }
        };
        stream::iter(store.all(own.projection_expression("pk, sk")).await?)
            .map(extend)
            .buffer_unordered(16)
            .try_collect::<()>()
            .await?;
        self.renewal.as_holder("SET items_until = :until", [(":until", until)]).send().await?;
        Ok(())
    }
}

impl Renewal {
    /// Renews the lease until the person asks to stop, which is `Ok`, or until the thread is lost.
    pub async fn until_stopped(&self) -> Result<()> {
        loop {
            tokio::time::sleep((self.store.lease_time / 4).min(Duration::from_secs(1))).await;
            let renew = self
                .as_holder("SET held_until = :until", [(":until", self.held_until())])
                .return_values(ReturnValue::AllNew);
            match renew.send().await.map_err(StoreError::from) {
                Ok(answer)
                    if answer.attributes().and_then(|head| head.text("stop_holder"))
                        == Some(&self.turn) =>
                {
                    return Ok(());
                }
                Err(StoreError::Superseded) => return Err(StoreError::Superseded),
                _ => {}
            }
        }
    }

    /// The head as it was before, and whether another turn had it at first.
    async fn acquire(&self, title: &str) -> Result<(Item, bool)> {
        let (store, started) = (&self.store, Instant::now());
        for attempt in 0.. {
            let expires = now() + store.history_seconds;
            let take = store
                .update(
                    self.key.head(),
                    "SET v = :v, holder = :turn, held_until = :until, updated = :moment, \
                     #ttl = :expires, lineage = if_not_exists(lineage, :turn), \
                     title = if_not_exists(title, :title), \
                     items_until = if_not_exists(items_until, :items_until)",
                )
                .condition_expression(
                    "attribute_not_exists(pk) OR (v = :v AND #ttl > :now AND \
                    (attribute_not_exists(holder) OR held_until < :moment OR holder = :turn))",
                )
                .set_expression_attribute_values(item([
                    (":v", number(FORMAT)),
                    (":turn", text(&self.turn)),
                    (":until", self.held_until()),
                    (":moment", number(now_in_milliseconds())),
                    (":now", number(now())),
                    (":expires", number(expires)),
                    (":items_until", number(expires + EXPIRY_SLACK)),
                    (":title", text(title)),
                ]));
            match take.return_values(ReturnValue::AllOld).send().await.map_err(StoreError::from) {
                Err(StoreError::Superseded) if started.elapsed() < WAIT_FOR_HOLDER => {
                    self.clear_the_way().await?
                }
                Err(StoreError::Superseded) => break,
                answer => return Ok((answer?.attributes.unwrap_or_default(), attempt > 0)),
            }
        }
        Err(StoreError::Busy)
    }

    /// Removes a head that has expired, or else waits a moment for its holder.
    async fn clear_the_way(&self) -> Result<()> {
        let store = &self.store;
        let Some(head) = store.get(self.key.head()).await? else { return Ok(()) };
        check_format(&head)?;
        if is_alive(&head) {
            tokio::time::sleep(POLL).await;
            return Ok(());
        }
        let delete = store.client.delete_item().table_name(&store.table).set_key(self.key.head());
        let expired = delete
            .condition_expression("NOT #ttl > :now")
            .expression_attribute_names("#ttl", "ttl");
        held(
            expired
                .expression_attribute_values(":now", number(now()))
                .send()
                .await
                .map_err(Into::into),
        )
        .map(drop)
    }

    fn as_holder<const N: usize>(
        &self,
        expression: &str,
        values: [(&str, AttributeValue); N],
    ) -> UpdateItemFluentBuilder {
        let update = self
            .store
            .update(self.key.head(), expression)
            .set_expression_attribute_values(item(values));
        update
            .condition_expression("holder = :turn")
            .expression_attribute_values(":turn", text(&self.turn))
    }

    fn held_until(&self) -> AttributeValue {
        number(now_in_milliseconds() + self.store.lease_time.as_millis() as i64)
    }
}
