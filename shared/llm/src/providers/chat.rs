//! Chat Completions, as OpenAI, OpenRouter, Gemini, Ollama and vLLM each speak it.

use serde_json::{Value, json};

use super::{Provider, Target, compact};
use crate::draft::{Draft, append};
use crate::wire::Event;
use crate::{Message, ModelError, Request, ToolCall};

pub(crate) struct Chat {
    /// Gemini refuses a call without a signature, and documents a stand-in for others' calls.
    pub signs_calls: bool,
}

impl Provider for Chat {
    fn url(&self, target: &Target) -> String {
        format!("{}/chat/completions", target.base_url)
    }

    fn body(&self, target: &Target, request: &Request) -> Value {
        let system = json!({"role": "system", "content": request.system});
        let messages: Vec<_> = std::iter::once(system)
            .chain(request.messages.iter().map(|message| self.message(target, message)))
            .collect();
        let tools = request.tools.iter().map(|tool| {
            json!({
                "type": "function",
                "function": {
                    "name": tool.name,
                    "description": tool.description,
                    "parameters": tool.parameters,
                },
            })
        });
        let mut body = json!({
            "model": target.model,
            "stream": true,
            "stream_options": {"include_usage": true},
            "temperature": target.temperature,
        });
        body["tools"] = tools.collect();
        body["messages"] = messages.into();
        compact(body)
    }

    fn read(&self, event: &Event, draft: &mut Draft) -> Result<bool, ModelError> {
        if event.name == "done" {
            draft.finished = true;
            return Ok(true);
        }
        let choice = &event.data["choices"][0];
        if let Some(failed) =
            [&event.data, choice].into_iter().find(|part| !part["error"].is_null())
        {
            return Err(ModelError::from_provider(None, failed, None));
        }
        draft.set_usage(
            &[&event.data["usage"]["prompt_tokens"]],
            &event.data["usage"]["completion_tokens"],
        );
        let delta = &choice["delta"];
        read_reasoning(delta, draft);
        draft.text(&delta["content"]);
        draft.text(&delta["refusal"]);
        delta["tool_calls"]
            .as_array()
            .into_iter()
            .flatten()
            .for_each(|piece| read_call(piece, draft));
        match choice["finish_reason"].as_str() {
            None | Some("") => {}
            Some("error") => return Err(ModelError::broken("the provider reported an error")),
            Some(reason) => {
                (draft.finished, draft.reply.cut_short) =
                    (true, matches!(reason, "length" | "content_filter"))
            }
        }
        Ok(false)
    }
}

impl Chat {
    fn message(&self, target: &Target, message: &Message) -> Value {
        match message {
            Message::User(text) => json!({"role": "user", "content": text}),
            Message::Tool { call_id, content } => {
                json!({"role": "tool", "tool_call_id": call_id, "content": content})
            }
            Message::Assistant { text, calls, extras } => {
                let extras = target.own_extras(extras);
                let calls: Vec<_> =
                    calls.iter().map(|call| self.call(call, extras.is_some())).collect();
                let (plain, details): (Vec<_>, Vec<_>) = extras
                    .unwrap_or_default()
                    .iter()
                    .partition(|block| block["reasoning_content"].is_string());
                let reasoning = plain.first().map(|block| &block["reasoning_content"]);
                compact(json!({
                    "role": "assistant",
                    "content": text,
                    "tool_calls": calls,
                    "reasoning_content": reasoning,
                    "reasoning_details": details,
                }))
            }
        }
    }

    fn call(&self, call: &ToolCall, is_own: bool) -> Value {
        let stand_in =
            || json!({"google": {"thought_signature": "skip_thought_signature_validator"}});
        let extra = if is_own { call.extra.clone() } else { self.signs_calls.then(stand_in) };
        let function = json!({
            "name": call.name,
            "arguments": Value::Object(call.arguments_object()).to_string(),
        });
        compact(
            json!({"id": call.id, "type": "function", "function": function, "extra_content": extra}),
        )
    }
}

/// Servers differ in whether they number calls, and some number every call 0. A new id, or a
/// name after whole arguments, starts a new call.
fn read_call(piece: &Value, draft: &mut Draft) {
    let (position, id, name) = (piece["index"].as_u64(), &piece["id"], &piece["function"]["name"]);
    let arguments = &piece["function"]["arguments"];
    let given = |value: &Value| value.as_str().filter(|text| !text.is_empty()).map(str::to_owned);
    let continues = |call: &ToolCall| {
        let is_whole = || serde_json::from_str::<serde::de::IgnoredAny>(&call.arguments).is_ok();
        let has_arguments = !(arguments.is_null() || arguments == "");
        let renamed = given(name).is_some_and(|name| {
            !call.name.is_empty() && (name != call.name || has_arguments && is_whole())
        });
        !renamed && given(id).is_none_or(|id| call.id.is_empty() || id == call.id)
    };
    let index = draft
        .call_at(position)
        .filter(|&index| continues(&draft.reply.calls[index]))
        .unwrap_or_else(|| draft.start_call(position, id, name));
    draft.add_arguments(index, arguments);
    let call = &mut draft.reply.calls[index];
    for (known, value) in [(&mut call.id, id), (&mut call.name, name)] {
        if known.is_empty() {
            *known = given(value).unwrap_or_default();
        }
    }
    if piece["extra_content"].is_object() {
        call.extra = Some(piece["extra_content"].clone());
    }
}

fn read_reasoning(delta: &Value, draft: &mut Draft) {
    let own = &delta["reasoning_content"];
    draft.reasoning(if own.is_string() { own } else { &delta["reasoning"] });
    if own.as_str().is_some_and(|piece| !piece.is_empty()) {
        match draft.extras.iter_mut().find(|block| block["reasoning_content"].is_string()) {
            Some(block) => append(block, "reasoning_content", own),
            None => draft.extras.push(json!({"reasoning_content": own})),
        }
    }
    // OpenRouter streams each block in pieces, and wants it back whole.
    for piece in delta["reasoning_details"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(|piece| piece.is_object())
    {
        let is_same = |block: &&mut Value| {
            block["type"] == piece["type"]
                && block["index"] == piece["index"]
                && piece["type"] != "reasoning.encrypted"
        };
        match draft.extras.last_mut().filter(is_same) {
            Some(block) => ["text", "summary", "signature"]
                .into_iter()
                .for_each(|key| append(block, key, &piece[key])),
            None => draft.extras.push(piece.clone()),
        }
    }
}
