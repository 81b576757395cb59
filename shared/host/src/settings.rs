use std::collections::BTreeMap;
use std::str::FromStr;
use std::time::Duration;

/// A setting that is missing or wrong. The text names the variable and never holds its value.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct SetupError(pub String);

/// Variables by name. A blank value counts as unset, as a template's empty parameter is.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Settings(BTreeMap<String, String>);

impl Settings {
    pub fn from_environment() -> Self {
        let mut settings = Self::default();
        for (name, value) in std::env::vars_os() {
            settings.set(&name.to_string_lossy(), &value.to_string_lossy());
        }
        settings
    }

    pub fn set(&mut self, name: &str, value: &str) {
        if !value.trim().is_empty() {
            self.0.insert(name.to_owned(), value.trim().to_owned());
        }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub fn required(&self, name: &str) -> Result<&str, SetupError> {
        self.get(name).ok_or_else(|| SetupError(format!("{name} is not set.")))
    }

    /// The variables whose names start with `prefix`, by the rest of their names.
    pub fn with_prefix<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.0
            .iter()
            .filter_map(move |(name, value)| Some((name.strip_prefix(prefix)?, value.as_str())))
    }

    pub fn list(&self, name: &str) -> Option<Vec<String>> {
        let items = self.get(name)?.split([',', ' ', '\n']).filter(|item| !item.is_empty());
        Some(items.map(str::to_owned).collect())
    }

    pub fn optional_number<T: FromStr>(&self, name: &str) -> Result<Option<T>, SetupError> {
        let wrong = |_| {
            SetupError(format!(
                "{name} must be a number in plain digits, with no unit or separator."
            ))
        };
        self.get(name).map(|text| text.parse().map_err(wrong)).transpose()
    }

    pub fn number<T: FromStr>(&self, name: &str, default: T) -> Result<T, SetupError> {
        Ok(self.optional_number(name)?.unwrap_or(default))
    }

    pub fn seconds(&self, name: &str, default: f64) -> Result<Duration, SetupError> {
        Duration::try_from_secs_f64(self.number(name, default)?)
            .ok()
            .filter(|duration| (1..=86_400_000).contains(&duration.as_millis()))
            .ok_or_else(|| SetupError(format!("{name} must be between 0.001 and 86400 seconds.")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(value: &str) -> Settings {
        let mut settings = Settings::default();
        settings.set("LIMIT", value);
        settings
    }

    #[test]
    fn blank_is_unset_and_spaces_are_dropped() {
        assert_eq!(with("  ").number("LIMIT", 7).unwrap(), 7);
        assert_eq!(with(" 30\r\n").number("LIMIT", 7).unwrap(), 30);
        assert_eq!(with("a, b ,c").list("LIMIT").unwrap(), ["a", "b", "c"]);
    }

    #[test]
    fn a_wrong_number_names_its_variable() {
        for value in ["1,000", "10s", "-1", "0", "NaN"] {
            let error = with(value).seconds("LIMIT", 1.0).unwrap_err();
            assert!(error.0.starts_with("LIMIT must be"), "{value}: {error}");
        }
    }
}
