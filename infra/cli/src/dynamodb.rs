//! dynoxide, a DynamoDB on SQLite, with Sideman's table in it.

use std::path::Path;
use std::time::Duration;

use dynoxide::{Database, DynoxideError};
use serde_json::{from_value, json};
use tokio::net::TcpListener;

use crate::Result;

const FIRST_SWEEP: Duration = Duration::from_secs(300);
const SWEEP_EVERY: Duration = Duration::from_secs(3600);

pub(crate) fn open(folder: &Path, table: &str) -> Result<Database> {
    let unusable = |error: &dyn std::fmt::Display| {
        format!("cannot keep history in {}: {error}", folder.display())
    };
    let mut builder = std::fs::DirBuilder::new();
    // It holds rows from the site's database.
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder).map_err(|error| unusable(&error))?;
    let database = Database::new(&folder.join("history.sqlite3").to_string_lossy())
        .map_err(|error| unusable(&error))?;
    let definition = json!({
        "TableName": table,
        "BillingMode": "PAY_PER_REQUEST",
        "KeySchema": [
            {"AttributeName": "pk", "KeyType": "HASH"},
            {"AttributeName": "sk", "KeyType": "RANGE"},
        ],
        "AttributeDefinitions": [
            {"AttributeName": "pk", "AttributeType": "S"},
            {"AttributeName": "sk", "AttributeType": "S"},
        ],
    });
    match database.create_table(from_value(definition)?) {
        Ok(_) => {
            let expiry = json!({"AttributeName": "ttl", "Enabled": true});
            let request = json!({"TableName": table, "TimeToLiveSpecification": expiry});
            database.update_time_to_live(from_value(request)?)?;
        }
        Err(DynoxideError::ResourceInUseException(_)) => {}
        Err(error) => return Err(unusable(&error).into()),
    }
    Ok(database)
}

/// On a thread of its own, since dynoxide blocks while it waits for the disk.
pub(crate) fn serve_in_background(listener: TcpListener, database: Database) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let listener = listener.into_std()?;
    let listener = {
        let _inside = runtime.enter();
        TcpListener::from_std(listener)?
    };
    let sweep = {
        let database = database.clone();
        async move {
            loop {
                tokio::time::sleep(FIRST_SWEEP).await;
                let _ = database.sweep_ttl();
                tokio::time::sleep(SWEEP_EVERY).await;
            }
        }
    };
    runtime.spawn(sweep);
    std::thread::spawn(move || runtime.block_on(dynoxide::server::serve_on(listener, database)));
    Ok(())
}
