//! The tools that a model, an MCP client or a slash command can call, and the registry that holds them.
//!
//! A tool gets the site only as an [`Access`], so it cannot reach past the user's grant.

mod arguments;
mod commands;
mod introspect;
mod models;
mod output;
mod registry;
mod shell;
mod site_tool;
mod tool;

pub use async_trait::async_trait;
pub use models::{browsable, describe_fields};
pub use output::{Meta, Need, Output};
pub use registry::{Prepared, Registry};
pub use shell::Export;
pub use sideman_site::Access;
pub use tool::{Context, Definition, Tool, ToolError};
