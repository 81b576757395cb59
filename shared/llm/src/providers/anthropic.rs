//! Anthropic's Messages API, with prompt caching.

use serde_json::{Value, json};

use super::{Provider, Target, alternating, build, compact};
use crate::draft::{Draft, append};
use crate::wire::Event;
use crate::{Message, ModelError, Request};

const MOST_TOKENS: u32 = 8192;

pub(crate) struct Anthropic;

impl Provider for Anthropic {
    fn url(&self, target: &Target) -> String {
        format!("{}/v1/messages", target.base_url)
    }

    fn authorize(
        &self,
        target: &Target,
        builder: reqwest::RequestBuilder,
    ) -> Result<reqwest::Request, ModelError> {
        build(
            builder
                .header("x-api-key", target.key.as_deref().unwrap_or_default())
                .header("anthropic-version", "2023-06-01"),
        )
    }

    fn body(&self, target: &Target, request: &Request) -> Value {
        let cached = json!({"type": "ephemeral"});
        let tools: Vec<_> = request
            .tools
            .iter()
            .map(|tool| {
                json!({
                    "name": tool.name,
                    "description": tool.description,
                    "input_schema": tool.parameters,
                })
            })
            .collect();
        let mut messages = alternating(request.messages, |message| blocks(target, message));
        // One mark keeps the tools and instructions across threads, and one this thread so far.
        if let Some(last) =
            messages.last_mut().and_then(|message| message["content"].as_array_mut()?.last_mut())
        {
            last["cache_control"] = cached.clone();
        }
        // The API has no temperature.
        compact(json!({
            "model": target.model, "stream": true, "max_tokens": MOST_TOKENS,
            "system": [{"type": "text", "text": request.system, "cache_control": cached}],
            "tools": tools, "messages": messages,
        }))
    }

    fn read(&self, event: &Event, draft: &mut Draft) -> Result<bool, ModelError> {
        let (data, block, delta) =
            (&event.data, &event.data["content_block"], &event.data["delta"]);
        let position = data["index"].as_u64();
        let usage = data.get("usage").unwrap_or(&data["message"]["usage"]);
        draft.set_usage(
            &[
                &usage["input_tokens"],
                &usage["cache_creation_input_tokens"],
                &usage["cache_read_input_tokens"],
            ],
            &usage["output_tokens"],
        );
        match (
            data["type"].as_str().unwrap_or_default(),
            block["type"].as_str().unwrap_or_default(),
        ) {
            ("content_block_start", "tool_use") => {
                draft.start_call(position, &block["id"], &block["name"]);
            }
            ("content_block_start", "thinking" | "redacted_thinking") => {
                draft.extras.push(block.clone())
            }
            ("content_block_start", _) => draft.text(&block["text"]),
            ("content_block_delta", _) => {
                draft.text(&delta["text"]);
                draft.reasoning(&delta["thinking"]);
                if let Some(thinking) = draft.extras.last_mut() {
                    ["thinking", "signature"]
                        .into_iter()
                        .for_each(|key| append(thinking, key, &delta[key]));
                }
                if let Some(call) = draft.call_at(position) {
                    draft.add_arguments(call, &delta["partial_json"]);
                }
            }
            ("message_delta", _) => {
                draft.reply.cut_short = matches!(
                    delta["stop_reason"].as_str(),
                    Some("max_tokens" | "refusal" | "model_context_window_exceeded")
                )
            }
            ("message_stop", _) => draft.finished = true,
            ("error", _) => return Err(ModelError::from_provider(None, data, None)),
            _ => {}
        }
        Ok(draft.finished)
    }
}

fn blocks(target: &Target, message: &Message) -> Vec<Value> {
    match message {
        Message::User(text) => vec![json!({"type": "text", "text": text})],
        Message::Tool { call_id, content } => {
            vec![json!({"type": "tool_result", "tool_use_id": call_id, "content": content})]
        }
        Message::Assistant { text, calls, extras } => {
            let thinking = target
                .own_extras(extras)
                .unwrap_or_default()
                .iter()
                .filter(|block| block["signature"].is_string() || block["data"].is_string());
            let text = (!text.trim().is_empty()).then(|| json!({"type": "text", "text": text}));
            let calls = calls.iter().map(|call| {
                json!({
                    "type": "tool_use",
                    "id": call.id,
                    "name": call.name,
                    "input": call.arguments_object(),
                })
            });
            thinking.cloned().chain(text).chain(calls).collect()
        }
    }
}
