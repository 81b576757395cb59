//! Takes what a client sent into the thread. Stored history is the truth: only new user messages,
//! results of pending calls and answers to open questions get in.

use sideman_store::AuditCall;
use sideman_tools::Meta;

use crate::entry::{Wait, new_id};
use crate::turn::Turn;
use crate::{Call, Code, Ending, Entry, Refusal, ToolResult, cutting};

const DECISIONS: [&str; 3] = ["approved", "approved_for_task", "declined"];
const SUMMARY_LETTERS: usize = 2000;

impl Turn {
    /// Gives the call that the person has just approved, with the question that they were asked.
    pub(crate) fn take_input(&mut self) -> Result<Option<(Call, String)>, Refusal> {
        let is_stored = |id: &String| {
            self.history
                .entries
                .iter()
                .any(|entry| matches!(entry, Entry::User { id: stored, .. } if stored == id))
        };
        let mut messages = std::mem::take(&mut self.input.messages);
        let known = messages.iter().rposition(|message| message.id.as_ref().is_some_and(is_stored));
        messages.drain(..known.map_or(0, |last| last + 1));
        if messages.is_empty() && self.history.entries.is_empty() {
            return Err(Code::BadRequest.because("There is no message to answer."));
        }
        let approved = self.take_confirmation(messages.is_empty())?;
        self.take_page_results();
        if !messages.is_empty() {
            self.close_open_calls();
        }
        for message in messages {
            self.push(Entry::User {
                id: message.id.unwrap_or_else(new_id),
                content: message.content,
            });
        }
        Ok(approved)
    }

    pub(crate) fn close_open_calls(&mut self) {
        for call in self.history.open_calls().into_iter().cloned().collect::<Vec<_>>() {
            self.push(
                ToolResult::new(&call.call.id, self.history.closing_word(&call.call.id)).into(),
            );
        }
    }

    fn take_confirmation(&mut self, is_alone: bool) -> Result<Option<(Call, String)>, Refusal> {
        let answers = std::mem::take(&mut self.input.confirmations);
        let open = match self.history.waiting() {
            _ if answers.is_empty() => return Ok(None),
            Some(Ending::Interrupted(open)) => open,
            _ => Vec::new(),
        };
        let call = self
            .history
            .open_calls()
            .into_iter()
            .find(|call| open.iter().any(|interrupt| interrupt.tool_call_id == call.call.id))
            .cloned();
        let (call, question, approved) = match (call, &open[..], &answers[..]) {
            (Some(call), [interrupt], [answer]) if interrupt.id == answer.interrupt_id => {
                (call, interrupt.message.clone(), answer.approved)
            }
            _ => {
                return Err(Code::BadRequest.because(
                    "That confirmation is not open: it was already used, has expired, or belongs \
                     to another call.",
                ));
            }
        };
        if approved && !is_alone {
            return Err(Code::BadRequest
                .because("Send an approval by itself, and the new message after it."));
        }
        let decision = if approved { "approved" } else { "declined" };
        self.note_decision(&call, Some(decision.into()), Some(question.clone()));
        if approved {
            self.push(Entry::Approval { call_id: call.call.id.clone() });
            return Ok(Some((call, question)));
        }
        self.push(
            ToolResult {
                decision: Some(decision.into()),
                summary: Some(question),
                ..ToolResult::new(&call.call.id, "user declined".into())
            }
            .into(),
        );
        Ok(None)
    }

    fn take_page_results(&mut self) {
        for result in std::mem::take(&mut self.input.page_results) {
            let is_its_call = |call: &&Call| {
                call.call.id == result.call_id && matches!(call.waits, Some(Wait::Page))
            };
            let Some(call) = self.history.open_calls().into_iter().find(is_its_call).cloned()
            else {
                continue;
            };
            let decision =
                result.decision.filter(|decision| DECISIONS.contains(&decision.as_str()));
            let summary =
                result.summary.map(|summary| summary.chars().take(SUMMARY_LETTERS).collect());
            self.note_decision(&call, decision.clone(), summary.clone());
            let mut meta = Meta::default();
            let content = if result.content.trim().is_empty() { "null" } else { &result.content };
            let content =
                cutting::stored(content, &mut meta, self.agent.limits.stored_result_bytes);
            self.push(
                ToolResult { meta, decision, summary, ..ToolResult::new(&result.call_id, content) }
                    .into(),
            );
        }
    }

    fn note_decision(&mut self, call: &Call, decision: Option<String>, summary: Option<String>) {
        self.trail.note(AuditCall {
            name: call.call.name.clone(),
            arguments: call.call.arguments.clone(),
            decision,
            summary,
            ..AuditCall::default()
        });
    }
}
