use std::sync::{Mutex, PoisonError};

use serde::Serialize;
use sideman_tools::Meta;
use tokio::sync::mpsc::UnboundedSender;

use crate::{Call, Refusal};

/// What a turn tells its route. No event is sent before the input is stored, except a failure to
/// store it, and `Ended` comes last, after everything else is stored.
#[derive(Debug)]
pub enum Event {
    Started,
    Text {
        message_id: String,
        piece: String,
    },
    Reasoning(String),
    /// A call that a server tool is about to answer, or that waits for the page or a person.
    Called {
        message_id: String,
        call: Call,
    },
    /// A server tool's whole result. It follows its call directly, unless that waited for a person.
    Result {
        message_id: String,
        call_id: String,
        name: String,
        json: String,
        meta: Box<Meta>,
    },
    Ended(Ending),
}

#[derive(Debug, Clone)]
pub enum Ending {
    /// The whole final answer, which is empty after a command.
    Answer(String),
    /// The ids of the calls that the page must run.
    Pending(Vec<String>),
    Interrupted(Vec<Interrupt>),
    Failed(Refusal),
}

/// A question to the person about one call that writes, as AG-UI shapes it.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Interrupt {
    pub id: String,
    pub reason: &'static str,
    pub tool_call_id: String,
    pub message: String,
}

/// Holds events back until the input is stored, so that the model can be asked meanwhile.
pub(crate) struct Sink {
    sender: UnboundedSender<Event>,
    held: Mutex<Option<Vec<Event>>>,
}

impl Sink {
    pub fn new(sender: UnboundedSender<Event>) -> Self {
        Self { sender, held: Mutex::new(Some(vec![Event::Started])) }
    }

    /// A client that has left changes nothing: the turn goes on, and is stored.
    pub fn send(&self, event: Event) {
        match &mut *self.held.lock().unwrap_or_else(PoisonError::into_inner) {
            Some(held) => held.push(event),
            None => drop(self.sender.send(event)),
        }
    }

    pub fn open(&self) {
        let held = self.held.lock().unwrap_or_else(PoisonError::into_inner).take();
        held.into_iter().flatten().for_each(|event| self.send(event));
    }

    pub fn end(&self, ending: Ending) {
        let _ = self.sender.send(Event::Ended(ending));
    }
}
