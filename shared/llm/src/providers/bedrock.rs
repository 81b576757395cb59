//! Amazon Bedrock's ConverseStream, signed with the function's own role.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use sideman_host::Aws;

use super::{Provider, Target, alternating, build, compact};
use crate::draft::{Draft, append};
use crate::wire::{self, Event, Events};
use crate::{Message, ModelError, Request};

/// A model may be named by an ARN, whose slashes must not split the path.
const PATH_LABEL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub(crate) struct Bedrock(pub Aws);

impl Provider for Bedrock {
    fn url(&self, target: &Target) -> String {
        format!(
            "{}/model/{}/converse-stream",
            target.base_url,
            utf8_percent_encode(&target.model, PATH_LABEL)
        )
    }

    fn authorize(
        &self,
        _: &Target,
        builder: reqwest::RequestBuilder,
    ) -> Result<reqwest::Request, ModelError> {
        let mut request = build(builder)?;
        self.0.sign("bedrock", &mut request).map_err(|error| ModelError::Lasting(error.0))?;
        Ok(request)
    }

    fn events(&self, response: reqwest::Response) -> Events {
        wire::aws_event_stream(response)
    }

    fn body(&self, target: &Target, request: &Request) -> Value {
        let tools: Vec<_> = request
            .tools
            .iter()
            .map(|tool| {
                json!({
                    "toolSpec": {
                        "name": tool.name,
                        "description": tool.description,
                        "inputSchema": {"json": tool.parameters},
                    },
                })
            })
            .collect();
        compact(json!({
            "inferenceConfig": target.temperature.map(|temperature| json!({
                "temperature": temperature,
            })),
            "system": [{"text": request.system}],
            "toolConfig": (!tools.is_empty()).then(|| json!({"tools": tools})),
            "messages": alternating(request.messages, |message| blocks(target, message)),
        }))
    }

    fn read(&self, event: &Event, draft: &mut Draft) -> Result<bool, ModelError> {
        read(event, draft)
    }
}

pub(super) fn read(event: &Event, draft: &mut Draft) -> Result<bool, ModelError> {
    let (data, delta) = (&event.data, &event.data["delta"]);
    let position = data["contentBlockIndex"].as_u64();
    match event.name.as_str() {
        "contentBlockStart" if data["start"]["toolUse"].is_object() => {
            draft.start_call(
                position,
                &data["start"]["toolUse"]["toolUseId"],
                &data["start"]["toolUse"]["name"],
            );
        }
        "contentBlockDelta" if delta["reasoningContent"].is_object() => {
            let piece = &delta["reasoningContent"];
            draft.reasoning(&piece["text"]);
            if draft.extras.last().is_none_or(|block| block["index"] != data["contentBlockIndex"]) {
                draft.extras.push(json!({"index": data["contentBlockIndex"]}));
            }
            if let Some(block) = draft.extras.last_mut() {
                ["text", "signature", "redactedContent"]
                    .into_iter()
                    .for_each(|key| append(block, key, &piece[key]));
            }
        }
        "contentBlockDelta" => {
            draft.text(&delta["text"]);
            if let Some(call) = draft.call_at(position) {
                draft.add_arguments(call, &delta["toolUse"]["input"]);
            }
        }
        "messageStop" => {
            draft.finished = true;
            draft.reply.cut_short = !matches!(
                data["stopReason"].as_str(),
                Some("end_turn" | "tool_use" | "stop_sequence")
            );
        }
        "metadata" => {
            let usage = &data["usage"];
            draft.set_usage(
                &[
                    &usage["inputTokens"],
                    &usage["cacheReadInputTokens"],
                    &usage["cacheWriteInputTokens"],
                ],
                &usage["outputTokens"],
            );
            return Ok(draft.finished);
        }
        _ => {}
    }
    Ok(false)
}

fn blocks(target: &Target, message: &Message) -> Vec<Value> {
    match message {
        Message::User(text) => vec![json!({"text": text})],
        Message::Tool { call_id, content } => {
            vec![json!({"toolResult": {"toolUseId": call_id, "content": [{"text": content}]}})]
        }
        Message::Assistant { text, calls, extras } => {
            // Models that do not sign their reasoning refuse to have it back.
            let reasoning = target.own_extras(extras).unwrap_or_default().iter().filter_map(
                |block| match block.get("redactedContent") {
                    Some(redacted) => {
                        Some(json!({"reasoningContent": {"redactedContent": redacted}}))
                    }
                    None => Some(json!({
                        "reasoningContent": {
                            "reasoningText": {
                                "text": block["text"].as_str().unwrap_or_default(),
                                "signature": block.get("signature")?,
                            },
                        },
                    })),
                },
            );
            let text = (!text.trim().is_empty()).then(|| json!({"text": text}));
            let calls = calls.iter().map(|call| {
                let input = call.arguments_object();
                json!({"toolUse": {"toolUseId": call.id, "name": call.name, "input": input}})
            });
            reasoning.chain(text).chain(calls).collect()
        }
    }
}
