//! One of the site's own `@sideman.tool` functions, run by Django as the user.

use async_trait::async_trait;
use serde_json::{Map, Value};
use sideman_site::Access;

use crate::{Context, Definition, Need, Output, Tool, ToolError};

pub(crate) struct SiteTool(pub String);

#[async_trait]
impl Tool for SiteTool {
    fn definition(&self, access: &Access) -> Option<Definition> {
        let (name, tool) = access.site_tools().find(|(name, _)| *name == self.0)?;
        Some(Definition {
            name: name.to_owned(),
            description: tool.description.clone(),
            parameters: tool.parameters.clone(),
            writes: tool.writes,
        })
    }

    fn confirmation(
        &self,
        _: &Access,
        definition: &Definition,
        arguments: &Map<String, Value>,
    ) -> Option<String> {
        let purpose = definition.description.lines().next().unwrap_or_default();
        let values: Vec<_> =
            arguments.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        let with =
            if values.is_empty() { String::new() } else { format!(" with {}", values.join(", ")) };
        definition.writes.then(|| format!("{purpose} Run {}{with}?", self.0))
    }

    async fn run(
        &self,
        context: &Context<'_>,
        arguments: Map<String, Value>,
    ) -> Result<Output, ToolError> {
        let result = context
            .companion
            .call(context.access, "tool", &self.0, arguments.into(), context.confirmed)
            .await?;
        Ok(Output::from(result).needing(Need::SiteTool(self.0.clone())))
    }
}
