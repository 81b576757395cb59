//! A reply while it arrives.

use serde_json::Value;

use crate::{Delta, Extras, ModelError, Reply, ToolCall, Usage};

const MOST_CALLS: usize = 64;
const LONGEST_TEXT: usize = 500 << 10;
/// Longer arguments are dropped as they arrive, and the call fails by itself.
const LONGEST_ARGUMENTS: usize = 200 << 10;
/// Larger extras are dropped, or one reply would fill all that is read of its thread.
const LARGEST_EXTRAS: usize = 1 << 20;
const OVERSIZED: &str = "(arguments over 200 KB)";

#[derive(Default)]
pub(crate) struct Draft {
    pub reply: Reply,
    /// The provider's position for each call, if it gave one.
    pub positions: Vec<Option<u64>>,
    /// Opaque blocks to hand back with the message.
    pub extras: Vec<Value>,
    pub deltas: Vec<Delta>,
    /// Whether the provider has said that the reply is whole.
    pub finished: bool,
}

impl Draft {
    pub fn text(&mut self, piece: &Value) {
        if let Some(piece) = piece.as_str().filter(|piece| !piece.is_empty()) {
            self.reply.text.push_str(piece);
            self.deltas.push(Delta::Text(piece.to_owned()));
        }
    }

    pub fn reasoning(&mut self, piece: &Value) {
        self.deltas.extend(
            piece
                .as_str()
                .filter(|piece| !piece.is_empty())
                .map(|piece| Delta::Reasoning(piece.to_owned())),
        );
    }

    pub fn start_call(&mut self, position: Option<u64>, id: &Value, name: &Value) -> usize {
        let text = |value: &Value| value.as_str().unwrap_or_default().chars().take(200).collect();
        self.reply.calls.push(ToolCall { id: text(id), name: text(name), ..ToolCall::default() });
        self.positions.push(position);
        self.positions.len() - 1
    }

    pub fn call_at(&self, position: Option<u64>) -> Option<usize> {
        self.positions.iter().rposition(|known| position.is_none() || *known == position)
    }

    /// A piece of text, or the whole object.
    pub fn add_arguments(&mut self, call: usize, piece: &Value) {
        let arguments = &mut self.reply.calls[call].arguments;
        match piece {
            _ if arguments == OVERSIZED => {}
            Value::Null => {}
            // Some servers open a call with empty arguments, and then stream the real ones.
            Value::String(piece) if arguments == "{}" && !piece.trim().is_empty() => {
                arguments.clone_from(piece)
            }
            Value::String(piece) => arguments.push_str(piece),
            whole => *arguments = whole.to_string(),
        }
        if arguments.len() > LONGEST_ARGUMENTS {
            *arguments = OVERSIZED.into();
        }
    }

    pub fn set_usage(&mut self, input: &[&Value], output: &Value) {
        let input = input.iter().filter_map(|tokens| tokens.as_u64()).reduce(u64::saturating_add);
        if input.is_some() || output.is_u64() {
            let known = self.reply.usage.unwrap_or_default();
            self.reply.usage = Some(Usage {
                input: input.unwrap_or(known.input),
                output: output.as_u64().unwrap_or(known.output),
            });
        }
    }

    pub fn check_size(&self) -> Result<(), ModelError> {
        if self.reply.text.len() > LONGEST_TEXT || self.reply.calls.len() > MOST_CALLS {
            return Err(ModelError::Lasting(format!(
                "The model wrote more than 500 KB of text or {MOST_CALLS} tool calls at once."
            )));
        }
        Ok(())
    }

    pub fn finish(mut self, model: &str) -> Result<Reply, ModelError> {
        if !self.finished {
            return Err(ModelError::broken("the stream ended early"));
        }
        if self.reply.calls.is_empty() && self.reply.text.trim().is_empty() {
            return Err(ModelError::Passing("The model gave an empty answer.".into(), None));
        }
        for call in &mut self.reply.calls {
            if matches!(call.arguments.trim(), "" | "null") {
                call.arguments = "{}".into();
            }
        }
        let has_extras =
            !self.extras.is_empty() || self.reply.calls.iter().any(|call| call.extra.is_some());
        self.reply.extras = has_extras
            .then(|| Extras { model: model.to_owned(), data: self.extras.into() })
            .filter(|extras| extras.bytes() <= LARGEST_EXTRAS);
        Ok(self.reply)
    }
}

/// Adds streamed text to a string inside an opaque block.
pub(crate) fn append(block: &mut Value, key: &str, piece: &Value) {
    let (Some(block), Some(piece)) = (block.as_object_mut(), piece.as_str()) else { return };
    match block.get_mut(key) {
        Some(Value::String(text)) => text.push_str(piece),
        _ => drop(block.insert(key.to_owned(), piece.into())),
    }
}
