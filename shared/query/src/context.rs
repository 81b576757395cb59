use std::time::Duration;

use sideman_host::{Settings, SetupError};
use sideman_site::{Secrecy, Table, Vendor};

use crate::clock::Clock;
use crate::error::{Result, refuse};

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub filter_depth: usize,
    pub conditions: usize,
    pub path_steps: usize,
    pub list_values: usize,
    pub rows: u64,
    pub result_bytes: usize,
    pub query_time: Duration,
}

impl Limits {
    pub fn from_settings(settings: &Settings) -> std::result::Result<Self, SetupError> {
        Ok(Self {
            filter_depth: settings.number("SIDEMAN_FILTER_DEPTH", 16)?,
            conditions: settings.number("SIDEMAN_FILTER_CONDITIONS", 200)?,
            path_steps: settings.number("SIDEMAN_PATH_STEPS", 8)?,
            list_values: settings.number("SIDEMAN_LIST_VALUES", 5000)?,
            rows: settings.number("SIDEMAN_MAX_ROWS", 1000)?,
            result_bytes: settings.number("SIDEMAN_RESULT_BYTES", 5 << 20)?,
            query_time: settings.seconds("SIDEMAN_QUERY_SECONDS", 10.0)?,
        })
    }
}

/// What every stage needs to know about the database and the user.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Context<'a> {
    pub root: Table<'a>,
    pub vendor: Vendor,
    pub clock: Clock,
    pub limits: Limits,
}

impl<'a> Context<'a> {
    pub fn new(root: Table<'a>, limits: Limits) -> Result<Self> {
        let Some(database) =
            root.database().filter(|database| database.vendor != Vendor::Unsupported)
        else {
            refuse!(
                "{} is not in a PostgreSQL, MySQL or SQLite database, so it cannot be read.",
                root.name()
            );
        };
        Ok(Self {
            root,
            vendor: database.vendor,
            clock: Clock::new(root.access().manifest(), root.access().time_zone(), database),
            limits,
        })
    }

    pub fn secrecy(&self) -> &'a Secrecy {
        &self.root.access().manifest().secrets
    }

    /// The text for this database, out of PostgreSQL's, MySQL's and SQLite's.
    pub fn pick<T>(&self, postgres: T, mysql: T, sqlite: T) -> T {
        match self.vendor {
            Vendor::Postgresql => postgres,
            Vendor::Mysql | Vendor::Mariadb => mysql,
            Vendor::Sqlite | Vendor::Unsupported => sqlite,
        }
    }
}
