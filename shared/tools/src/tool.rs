use async_trait::async_trait;
use serde_json::{Map, Value, json};
use sideman_query::{Databases, QueryError};
use sideman_site::{Access, Companion, SiteError};

use crate::Output;

/// Something that a model can call. Register one with [`crate::Registry::register`].
#[async_trait]
pub trait Tool: Send + Sync {
    /// `None` hides the tool from this user, and refuses their calls to it.
    fn definition(&self, access: &Access) -> Option<Definition>;

    /// For a call that changes something: the question that a person must agree to before it runs.
    /// By default that is every call of a tool whose definition says that it writes.
    fn confirmation(
        &self,
        _access: &Access,
        definition: &Definition,
        arguments: &Map<String, Value>,
    ) -> Option<String> {
        definition
            .writes
            .then(|| format!("Run {} with {}?", definition.name, Value::Object(arguments.clone())))
    }

    /// Every name in `arguments` is one of the definition's; the values are unchecked.
    async fn run(
        &self,
        context: &Context<'_>,
        arguments: Map<String, Value>,
    ) -> Result<Output, ToolError>;
}

#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Definition {
    pub name: String,
    pub description: String,
    /// A JSON Schema of an object.
    pub parameters: Value,
    /// Whether any call of it can change something.
    pub writes: bool,
}

impl Definition {
    /// `properties` holds a JSON Schema for each argument.
    pub fn new(
        name: &str,
        description: impl Into<String>,
        properties: Value,
        required: &[&str],
    ) -> Self {
        let mut parameters = json!({"type": "object", "properties": properties});
        if !required.is_empty() {
            parameters["required"] = required.into();
        }
        Self { name: name.to_owned(), description: description.into(), parameters, writes: false }
    }

    pub fn that_writes(self, writes: bool) -> Self {
        Self { writes, ..self }
    }
}

/// What a call runs with.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub access: &'a Access,
    pub databases: &'a Databases,
    pub(crate) companion: &'a Companion,
    pub(crate) confirmed: bool,
}

impl<'a> Context<'a> {
    pub fn new(access: &'a Access, databases: &'a Databases, companion: &'a Companion) -> Self {
        Self { access, databases, companion, confirmed: false }
    }
}

/// A failed call, worded so that the model can correct it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ToolError(pub String);

impl ToolError {
    /// The call's result: `{"error": "..."}`.
    pub fn to_json(&self) -> String {
        json!({"error": self.0}).to_string()
    }
}

impl From<QueryError> for ToolError {
    fn from(error: QueryError) -> Self {
        Self(error.0)
    }
}

impl From<SiteError> for ToolError {
    fn from(error: SiteError) -> Self {
        Self(error.to_string())
    }
}

macro_rules! reject {
    ($($message:tt)*) => { return Err($crate::ToolError(format!($($message)*))) };
}
pub(crate) use reject;
