use serde::{Deserialize, Serialize};
use serde_json::Value;
use sideman_site::Access;

/// A call's result.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Output {
    pub json: String,
    pub meta: Meta,
    /// What a user must still be allowed for this result to be shown again later.
    pub needs: Vec<Need>,
}

/// What accompanies a result, for clients. Of it, the model is told only `truncated` and `hint`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Meta {
    pub truncated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sql: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub admin_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// How to draw the result; docs/protocol.md lists the keys.
    #[serde(flatten)]
    pub display: serde_json::Map<String, Value>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Need {
    /// By its lower-case label.
    Model(String),
    SiteTool(String),
    Superuser,
}

impl Need {
    pub fn is_met(&self, access: &Access) -> bool {
        match self {
            Self::Model(label) => access.table(label).is_some(),
            Self::SiteTool(name) => access.site_tools().any(|(known, _)| known == name),
            Self::Superuser => access.user().superuser,
        }
    }
}

impl Output {
    pub(crate) fn needing(mut self, need: Need) -> Self {
        self.needs.push(need);
        self
    }
}

impl From<Value> for Output {
    fn from(value: Value) -> Self {
        Self { json: value.to_string(), ..Self::default() }
    }
}
