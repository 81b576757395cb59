//! A turn: ask the model, run its tools, store everything, and tell it all as one stream of events.
//!
//! Routes only translate. They build an [`Input`], call [`Agent::begin`], and write out [`Event`]s.

mod agent;
mod asking;
mod calls;
mod cutting;
mod entry;
mod event;
mod history;
mod input;
mod intake;
mod prompt;
mod refusal;
mod site_index;
mod trail;
mod turn;

pub use agent::{Agent, Limits};
pub use entry::{Call, Entry, ToolResult};
pub use event::{Ending, Event, Interrupt};
pub use history::History;
pub use input::{Confirmation, Input, PageResult, Route, UserMessage, check_session_id};
pub use refusal::{Code, Refusal};
pub use trail::Trail;
