//! Each wire format: how a request is written, and how its events are read.

mod anthropic;
mod bedrock;
mod chat;
mod responses;

pub(crate) use anthropic::Anthropic;
pub(crate) use bedrock::Bedrock;
pub(crate) use chat::Chat;
pub(crate) use responses::Responses;
use serde_json::{Value, json};

use crate::draft::Draft;
use crate::wire::{self, Event, Events};
use crate::{Extras, Message, ModelError, Request};

pub(crate) struct Target {
    pub full_name: String,
    /// The provider's own name for it.
    pub model: String,
    pub base_url: String,
    pub key: Option<String>,
    pub temperature: Option<f64>,
}

pub(crate) trait Provider: Send + Sync {
    fn url(&self, target: &Target) -> String;

    fn body(&self, target: &Target, request: &Request) -> Value;

    /// Adds one event to the draft, and says whether it was the last.
    fn read(&self, event: &Event, draft: &mut Draft) -> Result<bool, ModelError>;

    fn authorize(
        &self,
        target: &Target,
        builder: reqwest::RequestBuilder,
    ) -> Result<reqwest::Request, ModelError> {
        build(match &target.key {
            Some(key) => builder.bearer_auth(key),
            None => builder,
        })
    }

    fn events(&self, response: reqwest::Response) -> Events {
        wire::server_sent(response)
    }
}

impl Target {
    /// The blocks that this very model added to a message.
    fn own_extras<'a>(&self, extras: &'a Option<Extras>) -> Option<&'a [Value]> {
        Some(extras.as_ref().filter(|extras| extras.model == self.full_name)?.data.as_array()?)
    }
}

fn build(builder: reqwest::RequestBuilder) -> Result<reqwest::Request, ModelError> {
    builder
        .build()
        .map_err(|_| ModelError::Lasting("The model's base URL or key is malformed.".into()))
}

/// Leaves out what is null or an empty list, which strict servers refuse.
fn compact(mut object: Value) -> Value {
    if let Some(object) = object.as_object_mut() {
        object.retain(|_, value| {
            !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty())
        });
    }
    object
}

/// For providers whose messages are lists of blocks, and whose roles must alternate.
fn alternating(messages: &[Message], blocks: impl Fn(&Message) -> Vec<Value>) -> Vec<Value> {
    let mut turns: Vec<(&str, Vec<Value>)> = Vec::new();
    for message in messages {
        let role = if matches!(message, Message::Assistant { .. }) { "assistant" } else { "user" };
        match turns.last_mut() {
            Some((last, content)) if *last == role => content.extend(blocks(message)),
            _ => turns.push((role, blocks(message))),
        }
    }
    turns.into_iter().map(|(role, content)| json!({"role": role, "content": content})).collect()
}

/// Feeds named events to every provider's reader, for fuzzing.
#[cfg(feature = "testing")]
pub fn decode_events(events: Vec<(String, Value)>) -> Vec<Result<crate::Reply, ModelError>> {
    let events: Vec<_> = events.into_iter().map(|(name, data)| Event { name, data }).collect();
    let readers: [fn(&Event, &mut Draft) -> Result<bool, ModelError>; 4] = [
        |event, draft| Chat { signs_calls: false }.read(event, draft),
        |event, draft| Responses.read(event, draft),
        |event, draft| Anthropic.read(event, draft),
        bedrock::read,
    ];
    let decode = |read: &fn(&Event, &mut Draft) -> Result<bool, ModelError>| {
        let mut draft = Draft::default();
        events.iter().try_for_each(|event| read(event, &mut draft).map(drop))?;
        draft.finish("fuzz")
    };
    readers.iter().map(decode).collect()
}
