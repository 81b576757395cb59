//! Language models: one conversation format, and a provider for each wire format.

mod catalog;
mod conversation;
mod draft;
mod error;
mod model;
mod providers;
mod wire;

pub use catalog::{Catalog, HOW_TO_CONNECT};
pub use conversation::{Delta, Extras, Message, Reply, Request, ToolCall, ToolSpec, Usage};
pub use error::ModelError;
pub use model::Model;
#[cfg(feature = "testing")]
pub use providers::decode_events;
