//! A response body as a stream of named JSON events.

use std::pin::Pin;
use std::time::Duration;

use aws_smithy_eventstream::frame::{DecodedFrame, MessageFrameDecoder};
use bytes::Bytes;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};
use sideman_host::describe_failure;

use crate::ModelError;

/// Framing included: a token can take 300 bytes on the wire.
const LARGEST_BODY: usize = 16 << 20;

pub(crate) type Events = Pin<Box<dyn Stream<Item = Result<Event, ModelError>> + Send>>;

pub(crate) struct Event {
    pub name: String,
    pub data: Value,
}

pub(crate) fn silent(silence: Duration) -> ModelError {
    ModelError::Lasting(format!("The model was silent for {} s.", silence.as_secs_f64()))
}

pub(crate) fn chunks(
    response: reqwest::Response,
) -> impl Stream<Item = Result<Bytes, ModelError>> + Send {
    let mut received = 0;
    response.bytes_stream().map(move |chunk| {
        let chunk = chunk.map_err(|error| ModelError::broken(describe_failure(error)))?;
        received += chunk.len();
        if received > LARGEST_BODY {
            Err(ModelError::Lasting("The model's answer is larger than 16 MB.".into()))
        } else {
            Ok(chunk)
        }
    })
}

pub(crate) fn server_sent(response: reqwest::Response) -> Events {
    let events = sse_stream::SseByteStream::new(chunks(response)).map_err(|error| {
        let ours = std::error::Error::source(&error)
            .and_then(|source| source.downcast_ref::<ModelError>());
        ours.cloned().unwrap_or_else(|| ModelError::broken("it is not a valid event stream"))
    });
    Box::pin(events.try_filter_map(|event| async move {
        Ok(match event.data.as_deref().map(str::trim) {
            None | Some("") => None,
            Some("[DONE]") => Some(Event { name: "done".into(), data: Value::Null }),
            Some(data) => Some(Event {
                name: event.event.clone().unwrap_or_default(),
                data: parse(data.as_bytes())?,
            }),
        })
    }))
}

pub(crate) fn aws_event_stream(response: reqwest::Response) -> Events {
    let mut decoder = MessageFrameDecoder::new();
    let mut buffer = bytes::BytesMut::new();
    let frames = chunks(response).map(move |chunk| {
        buffer.extend_from_slice(&chunk?);
        let mut events = Vec::new();
        while let DecodedFrame::Complete(message) = decoder
            .decode_frame(&mut buffer)
            .map_err(|_| ModelError::broken("a frame is damaged"))?
        {
            let header = |name: &str| {
                Some(
                    message
                        .headers()
                        .iter()
                        .find(|header| header.name().as_str() == name)?
                        .value()
                        .as_string()
                        .ok()?
                        .as_str()
                        .to_owned(),
                )
            };
            events.push(match header(":event-type") {
                Some(name) => parse(message.payload()).map(|data| Event { name, data }),
                None => {
                    let message = parse(message.payload())
                        .map_or(header(":error-message").into(), |mut data| {
                            data.get_mut("message").map(Value::take).unwrap_or_default()
                        });
                    Err(ModelError::from_provider(
                        None,
                        &json!({"type": header(":exception-type"), "message": message}),
                        None,
                    ))
                }
            });
        }
        Ok::<_, ModelError>(stream::iter(events))
    });
    Box::pin(frames.try_flatten())
}

fn parse(data: &[u8]) -> Result<Value, ModelError> {
    serde_json::from_slice(data).map_err(|_| ModelError::broken("an event is not JSON"))
}
