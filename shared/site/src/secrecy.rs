use serde::Deserialize;
use serde_json::Value;

/// The rule for keys inside JSON values. Secret columns never reach the manifest at all.
#[derive(Debug, Deserialize)]
pub struct Secrecy {
    words: Vec<String>,
    #[serde(default)]
    visible: Vec<String>,
}

impl Secrecy {
    pub fn is_secret(&self, name: &str) -> bool {
        words(name).any(|word| self.words.iter().any(|secret| secret.eq_ignore_ascii_case(word)))
            && !self.visible.iter().any(|visible| visible == name)
    }

    /// Removes secret keys at every depth.
    pub fn redact(&self, value: &mut Value) {
        match value {
            Value::Object(object) => {
                object.retain(|key, _| !self.is_secret(key));
                object.values_mut().for_each(|inner| self.redact(inner));
            }
            Value::Array(items) => items.iter_mut().for_each(|inner| self.redact(inner)),
            _ => {}
        }
    }

    /// The first secret key at any depth.
    pub fn find_secret<'a>(&self, value: &'a Value) -> Option<&'a str> {
        match value {
            Value::Object(object) => object.iter().find_map(|(key, inner)| {
                if self.is_secret(key) { Some(key.as_str()) } else { self.find_secret(inner) }
            }),
            Value::Array(items) => items.iter().find_map(|inner| self.find_secret(inner)),
            _ => None,
        }
    }
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|letter: char| !letter.is_alphanumeric()).flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let (word, later) = rest.split_at(first_word_length(rest));
            rest = later;
            (!word.is_empty()).then_some(word)
        })
    })
}

fn first_word_length(run: &str) -> usize {
    let mut letters = run.char_indices().peekable();
    let Some((_, mut previous)) = letters.next() else { return 0 };
    while let Some((at, letter)) = letters.next() {
        let before_lower = letters.peek().is_some_and(|(_, next)| next.is_lowercase());
        let hump = letter.is_uppercase() && (previous.is_lowercase() || before_lower);
        if hump || letter.is_numeric() != previous.is_numeric() {
            return at;
        }
        previous = letter;
    }
    run.len()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn secrecy() -> Secrecy {
        Secrecy { words: vec!["key".into(), "token".into()], visible: vec!["sort_key".into()] }
    }

    #[test]
    fn only_whole_words_are_secret() {
        for name in ["api_key", "apiKey", "APIKey", "API-KEY", "key2", "x.Token", "token"] {
            assert!(secrecy().is_secret(name), "{name}");
        }
        for name in ["keywords", "monkey", "tokenizer", "Keyboard", "sort_key", "", "é"] {
            assert!(!secrecy().is_secret(name), "{name}");
        }
    }

    #[test]
    fn redaction_reaches_every_depth() {
        let mut value = json!({"a": [{"token": 1, "b": 2}], "api_key": {"c": 3}});
        assert_eq!(secrecy().find_secret(&value), Some("token"));
        secrecy().redact(&mut value);
        assert_eq!(value, json!({"a": [{"b": 2}]}));
    }
}
