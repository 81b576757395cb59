//! OpenAI's Responses API. Nothing is stored there, so reasoning travels back encrypted.

use serde_json::{Value, json};

use super::{Provider, Target, compact};
use crate::draft::Draft;
use crate::wire::Event;
use crate::{Message, ModelError, Request};

pub(crate) struct Responses;

impl Provider for Responses {
    fn url(&self, target: &Target) -> String {
        format!("{}/responses", target.base_url)
    }

    fn body(&self, target: &Target, request: &Request) -> Value {
        let tools: Vec<_> = request
            .tools
            .iter()
            .map(|tool| {
                json!({
                    "type": "function",
                    "name": tool.name,
                    "description": tool.description,
                    "parameters": tool.parameters,
                    "strict": false,
                })
            })
            .collect();
        let input: Vec<_> =
            request.messages.iter().flat_map(|message| items(target, message)).collect();
        let reasons = reasons(&target.model);
        compact(json!({
            "model": target.model, "stream": true, "store": false, "temperature": target.temperature,
            "reasoning": reasons.then(|| json!({"summary": "auto"})),
            "include": reasons.then_some(["reasoning.encrypted_content"]),
            "instructions": request.system, "tools": tools, "input": input,
        }))
    }

    fn read(&self, event: &Event, draft: &mut Draft) -> Result<bool, ModelError> {
        let (data, item) = (&event.data, &event.data["item"]);
        match data["type"].as_str().unwrap_or_default() {
            "response.output_text.delta" | "response.refusal.delta" => draft.text(&data["delta"]),
            "response.reasoning_summary_text.delta" | "response.reasoning_text.delta" => {
                draft.reasoning(&data["delta"])
            }
            "response.output_item.done" if item["type"] == "function_call" => {
                let call = draft.start_call(None, &item["call_id"], &item["name"]);
                draft.add_arguments(call, &item["arguments"]);
            }
            "response.output_item.done"
                if item["type"] == "reasoning" && item["encrypted_content"].is_string() =>
            {
                draft.extras.push(json!({
                    "type": "reasoning",
                    "id": item["id"],
                    "summary": item["summary"],
                    "encrypted_content": item["encrypted_content"],
                }));
            }
            "response.output_item.done" if item["phase"].is_string() => {
                draft.extras.push(json!({"phase": item["phase"]}));
            }
            end @ ("response.completed" | "response.incomplete") => {
                let usage = &data["response"]["usage"];
                draft.set_usage(&[&usage["input_tokens"]], &usage["output_tokens"]);
                (draft.finished, draft.reply.cut_short) = (true, end == "response.incomplete");
            }
            "response.failed" => {
                return Err(ModelError::from_provider(None, &data["response"], None));
            }
            "error" => return Err(ModelError::from_provider(None, data, None)),
            _ => {}
        }
        Ok(draft.finished)
    }
}

/// The other models refuse the `reasoning` parameter.
fn reasons(model: &str) -> bool {
    let version = |prefix| {
        model.strip_prefix(prefix).and_then(|rest: &str| rest.chars().next()?.to_digit(10))
    };
    (version("o").is_some() || version("gpt-").is_some_and(|major| major >= 5))
        && !model.contains("-chat")
}

fn items(target: &Target, message: &Message) -> Vec<Value> {
    match message {
        Message::User(text) => vec![json!({"role": "user", "content": text})],
        Message::Tool { call_id, content } => {
            vec![json!({"type": "function_call_output", "call_id": call_id, "output": content})]
        }
        Message::Assistant { text, calls, extras } => {
            let own = target.own_extras(extras).unwrap_or_default().iter();
            let phase = own.clone().rev().find_map(|block| block.get("phase"));
            let reasoning = own.filter(|block| block["type"] == "reasoning").cloned();
            let text = (!text.is_empty())
                .then(|| compact(json!({"role": "assistant", "content": text, "phase": phase})));
            let calls = calls.iter().map(|call| {
                json!({
                    "type": "function_call",
                    "call_id": call.id,
                    "name": call.name,
                    "arguments": Value::Object(call.arguments_object()).to_string(),
                })
            });
            reasoning.chain(text).chain(calls).collect()
        }
    }
}
