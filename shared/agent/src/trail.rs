//! One run's audit record and its count against the user's limits.

use std::sync::atomic::{AtomicU32, Ordering};

use sideman_llm::Usage;
use sideman_site::Access;
use sideman_store::{Admission, AuditCall, AuditRecord, Store, Tokens};
use sideman_tools::{Output, ToolError};
use tokio::time::Instant;

use crate::entry::new_id;
use crate::{Code, Refusal, Route};

pub struct Trail {
    store: Store,
    admission: Admission,
    pub(crate) record: AuditRecord,
    revision: AtomicU32,
    started: Instant,
}

impl Trail {
    /// Counts a request that asks no model, such as an MCP call, or refuses it.
    pub async fn for_one_call(
        store: &Store,
        access: &Access,
        route: Route,
    ) -> Result<Self, Refusal> {
        Self::admit(store, access, route, new_id(), 1, false).await
    }

    pub(crate) async fn admit(
        store: &Store,
        access: &Access,
        route: Route,
        id: String,
        turns: i64,
        spends_tokens: bool,
    ) -> Result<Self, Refusal> {
        let (started, user) = (Instant::now(), access.user());
        let admission = store.admit(&user.id, turns, spends_tokens).await?;
        if let Some((message, wait)) = &admission.refusal {
            return Err(Refusal { retry_after: Some(*wait), ..Code::RateLimit.because(message) });
        }
        let record = AuditRecord {
            id,
            at: chrono::Utc::now(),
            user_id: user.id.clone(),
            username: user.username.clone(),
            route: route.name().into(),
            session_id: String::new(),
            question: String::new(),
            model: String::new(),
            outcome: "started".into(),
            tokens: Tokens::default(),
            calls: Vec::new(),
        };
        Ok(Self { store: store.clone(), admission, record, revision: AtomicU32::new(0), started })
    }

    pub fn note(&mut self, call: AuditCall) {
        self.record.calls.push(call);
    }

    pub(crate) fn count(&mut self, usage: Usage) {
        let tokens = &mut self.record.tokens;
        tokens.input = tokens.input.saturating_add(usage.input);
        tokens.output = tokens.output.saturating_add(usage.output);
    }

    pub fn note_result(
        &mut self,
        name: &str,
        arguments: &str,
        outcome: &Result<Output, ToolError>,
    ) {
        let mut call = AuditCall {
            name: name.to_owned(),
            arguments: arguments.to_owned(),
            ..AuditCall::default()
        };
        match outcome {
            Ok(output) => (call.sql, call.rows) = (output.meta.sql.clone(), output.meta.rows),
            Err(error) => call.error = Some(error.0.clone()),
        }
        self.note(call);
    }

    /// Stores the record as it stands.
    pub async fn save(&self) -> Result<(), Refusal> {
        Ok(self.store.record(&self.record, self.revision.fetch_add(1, Ordering::Relaxed)).await?)
    }

    pub async fn close(mut self, outcome: &str) -> Result<(), Refusal> {
        self.record.outcome = outcome.to_owned();
        let Tokens { input, output } = self.record.tokens;
        let (saved, _) = tokio::join!(
            self.save(),
            self.store.spend(&self.admission, input.saturating_add(output))
        );
        tracing::info!(
            outcome,
            route = self.record.route,
            turn_id = self.record.id,
            duration_ms = self.started.elapsed().as_millis() as u64,
            tool_calls = self.record.calls.len(),
            input_tokens = input,
            output_tokens = output,
            "turn"
        );
        saved
    }
}
