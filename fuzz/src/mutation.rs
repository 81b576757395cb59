//! Changes a JSON document so that it stays JSON. Changing its bytes would mostly test serde.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::seeds::WORDS;

pub fn mutant(input: &[u8], seeds: &[Value], seed: u32) -> Value {
    let random = &mut Rng::with_seed(seed.into());
    let donor = &seeds[random.usize(..seeds.len())];
    let Some(mut document) = serde_json::from_slice(input).ok().filter(|_| random.u8(..50) > 0)
    else {
        return donor.clone();
    };
    let graft = any_part(&mut donor.clone(), random).take();
    match (any_part(&mut document, random), random.u8(..8)) {
        (part, 0) => *part = graft,
        (part, 1) => *part = extreme(random),
        (Value::String(text), _) => *text = changed(text, random),
        (Value::Array(items), action) if !items.is_empty() => {
            let at = random.usize(..items.len());
            match action {
                2 | 3 => drop(items.remove(at)),
                4 => items.insert(at, graft),
                _ => items.insert(random.usize(..=items.len()), items[at].clone()),
            }
        }
        (Value::Object(members), action) if !members.is_empty() => {
            let name = members.keys().nth(random.usize(..members.len())).cloned();
            let name = name.unwrap_or_default();
            match (action, graft) {
                (2, _) => drop(members.remove(&name)),
                (3, Value::Object(more)) => members.extend(more),
                _ => {
                    let value = members.remove(&name).unwrap_or_default();
                    members.insert(changed(&name, random), value);
                }
            }
        }
        (part, _) => *part = extreme(random),
    }
    document
}

fn any_part<'a>(document: &'a mut Value, random: &mut Rng) -> &'a mut Value {
    let count = match &*document {
        Value::Array(items) => items.len(),
        Value::Object(members) => members.len(),
        _ => 0,
    };
    if count == 0 || random.u8(..4) == 0 {
        return document;
    }
    let at = random.usize(..count);
    let child = match document {
        Value::Array(items) => items.get_mut(at),
        other => other.as_object_mut().and_then(|members| members.values_mut().nth(at)),
    };
    any_part(child.expect("it was counted"), random)
}

fn changed(text: &str, random: &mut Rng) -> String {
    let word = any_word(random);
    let mut steps: Vec<_> = text.split("__").collect();
    let (step, at) =
        (random.usize(..steps.len()), text.floor_char_boundary(random.usize(..=text.len())));
    match random.u8(..7) {
        0 => return word.to_owned(),
        1 => return format!("{}{word}{}", &text[..at], &text[at..]),
        2 => return format!("{word}({text}) {} {}", any_operator(random), any_word(random)),
        3 => steps[step] = word,
        4 => steps.insert(random.usize(..=steps.len()), word),
        _ => {
            let mut bytes = text.as_bytes().to_vec();
            bytes.resize(text.len() + 32, 0);
            let length = libfuzzer_sys::fuzzer_mutate(&mut bytes, text.len(), text.len() + 32);
            return String::from_utf8_lossy(&bytes[..length]).into_owned();
        }
    }
    steps.join("__")
}

fn any_word(random: &mut Rng) -> &'static str {
    static SPLIT: std::sync::LazyLock<Vec<&str>> =
        std::sync::LazyLock::new(|| WORDS.split_whitespace().collect());
    SPLIT[random.usize(..SPLIT.len())]
}

fn any_operator(random: &mut Rng) -> char {
    ['+', '-', '*', '/'][random.usize(..4)]
}

fn extreme(random: &mut Rng) -> Value {
    match random.u8(..12) {
        0 => Value::Null,
        1 => random.bool().into(),
        2 => json!([]),
        3 => json!({}),
        4 => [i64::MIN, i64::MAX, i32::MIN.into(), i32::MAX.into()][random.usize(..4)].into(),
        5 => u64::MAX.into(),
        6 => [f64::MAX, f64::MIN_POSITIVE, -0.0, 0.5][random.usize(..4)].into(),
        7 => (random.i64(..) >> random.u8(..64)).into(),
        8 => random.i8(-2..5).into(),
        9 => "".into(),
        _ => any_word(random).into(),
    }
}
