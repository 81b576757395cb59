//! A thread's head item: its title, expiry and holder. Heads share a partition for each user.

use aws_sdk_dynamodb::types::{DeleteRequest, WriteRequest};

use crate::Store;
use crate::error::{Result, StoreError};
use crate::item::{Attributes, FORMAT, Item, item, key, now, now_in_milliseconds, text};
use crate::messages::Batch;

const LISTED_THREADS: usize = 200;
const DELETES_AT_ONCE: usize = 25;

#[derive(Debug, Clone)]
pub struct ThreadKey {
    user: String,
    session_id: String,
}

#[derive(Debug, Default)]
pub struct Thread {
    pub title: String,
    pub running: bool,
    /// What the last turn left on releasing the thread.
    pub ended: Option<String>,
    /// Oldest first.
    pub batches: Vec<Batch>,
}

#[derive(Debug)]
pub struct ThreadSummary {
    pub id: String,
    pub title: String,
    pub updated: chrono::DateTime<chrono::Utc>,
}

impl ThreadKey {
    pub fn new(user_id: &str, session_id: &str) -> Self {
        Self { user: escaped(user_id), session_id: session_id.to_owned() }
    }

    pub(crate) fn head(&self) -> Option<Item> {
        key(format!("mcp_threads:{}", self.user), &self.session_id)
    }

    pub(crate) fn messages(&self) -> String {
        format!("mcp_chat:{}:{}", self.user, self.session_id)
    }
}

/// Otherwise the user `a` could name a session `b:c` and reach the user `a:b`.
fn escaped(user_id: &str) -> String {
    user_id.replace('%', "%25").replace(':', "%3A")
}

/// DynamoDB keeps an expired item readable for days.
pub(crate) fn is_alive(head: &Item) -> bool {
    head.number("ttl").is_some_and(|expires| expires > now())
}

pub(crate) fn check_format(item: &Item) -> Result<()> {
    if item.number("v").is_some_and(|format| format > FORMAT) {
        Err(StoreError::NewerFormat)
    } else {
        Ok(())
    }
}

/// A turn lets go of the head while its last item is still on its way.
fn is_running(head: &Item, last_item: i64) -> bool {
    (head.contains_key("holder") || head.number("last_item").is_some_and(|last| last > last_item))
        && head.number("held_until").is_some_and(|until| until > now_in_milliseconds())
}

impl Store {
    /// The newest `bytes` of a thread, or a little more. A thread that does not exist is empty.
    pub async fn thread(&self, key: &ThreadKey, bytes: usize) -> Result<Thread> {
        // The head is read first, so that a turn that has ended is never shown without its end.
        let Some(head) = self.get(key.head()).await?.filter(is_alive) else {
            return Ok(Thread::default());
        };
        check_format(&head)?;
        let log = self.read_log(key, 0, usize::MAX, bytes).await?;
        let running = is_running(&head, log.last);
        Ok(Thread {
            title: head.text("title").unwrap_or_default().to_owned(),
            running,
            ended: head.text("ended").filter(|_| !running).map(str::to_owned),
            batches: log.batches_of(head.text("lineage").unwrap_or_default()),
        })
    }

    /// The user's most recent threads, newest first.
    pub async fn threads(&self, user_id: &str) -> Result<Vec<ThreadSummary>> {
        let heads = self.all(self.query(&format!("mcp_threads:{}", escaped(user_id)))).await?;
        let has_content = |head: &&Item| {
            head.contains_key("holder") || head.number("last_item").is_some_and(|last| last > 0)
        };
        let summary = |head: &Item| {
            let updated = chrono::DateTime::from_timestamp_millis(head.number("updated")?)?;
            Some(ThreadSummary {
                id: head.text("sk")?.to_owned(),
                title: head.text("title")?.to_owned(),
                updated,
            })
        };
        let mut threads: Vec<_> = heads
            .iter()
            .filter(|head| is_alive(head))
            .filter(has_content)
            .filter_map(summary)
            .collect();
        threads.sort_by_key(|thread| std::cmp::Reverse(thread.updated));
        threads.truncate(LISTED_THREADS);
        Ok(threads)
    }

    /// Says whether the thread exists.
    pub async fn rename(&self, key: &ThreadKey, title: &str) -> Result<bool> {
        let update = self
            .update(key.head(), "SET title = :title")
            .condition_expression("attribute_exists(pk)");
        held(
            update
                .set_expression_attribute_values(item([(":title", text(title))]))
                .send()
                .await
                .map_err(Into::into),
        )
    }

    /// Asks the running turn, if there is one, to stop. It sees that when it renews its lease.
    pub async fn stop(&self, key: &ThreadKey) -> Result<()> {
        let update = self
            .update(key.head(), "SET stop_holder = holder")
            .condition_expression("attribute_exists(holder)");
        held(update.send().await.map_err(Into::into)).map(drop)
    }

    /// Removing the head hides every message at once, and ends a running turn.
    pub async fn delete(&self, key: &ThreadKey) -> Result<()> {
        self.client.delete_item().table_name(&self.table).set_key(key.head()).send().await?;
        self.remove_orphans(key).await
    }

    /// Removes the message items that do not belong to the present head, if there is one.
    pub(crate) async fn remove_orphans(&self, key: &ThreadKey) -> Result<()> {
        let listing = self.query(&key.messages()).projection_expression("pk, sk, lineage");
        let mut items = self.all(listing).await?;
        // Read second, so that a thread that has been started anew keeps its items.
        let lineage = self.get(key.head()).await?.and_then(|mut head| head.remove("lineage"));
        items.retain_mut(|item| item.remove("lineage").is_none_or(|own| Some(own) != lineage));
        for some in items.chunks(DELETES_AT_ONCE) {
            let request =
                |key: &Item| DeleteRequest::builder().set_key(Some(key.clone())).build().ok();
            self.write_all(
                some.iter()
                    .map(|key| WriteRequest::builder().set_delete_request(request(key)).build())
                    .collect(),
            )
            .await?;
        }
        Ok(())
    }

    async fn write_all(&self, mut requests: Vec<WriteRequest>) -> Result<()> {
        for wait in [0, 50, 200, 800, 2000] {
            tokio::time::sleep(std::time::Duration::from_millis(wait)).await;
            let answer =
                self.client.batch_write_item().request_items(&self.table, requests).send().await?;
            requests = answer
                .unprocessed_items
                .and_then(|mut left| left.remove(&self.table))
                .unwrap_or_default();
            if requests.is_empty() {
                return Ok(());
            }
        }
        Err(StoreError::Unavailable("it is throttling".into()))
    }
}

/// Whether a conditional write's condition held.
pub(crate) fn held<T>(outcome: Result<T>) -> Result<bool> {
    match outcome {
        Err(StoreError::Superseded) => Ok(false),
        other => other.map(|_| true),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_session_name_reaches_another_user() {
        assert_eq!(ThreadKey::new("7", "agent-session").messages(), "mcp_chat:7:agent-session");
        assert_ne!(ThreadKey::new("a", "b:c").messages(), ThreadKey::new("a:b", "c").messages());
        assert_ne!(ThreadKey::new("a%3Ab", "c").messages(), ThreadKey::new("a:b", "c").messages());
    }
}
