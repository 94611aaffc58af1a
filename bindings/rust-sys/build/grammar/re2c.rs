//! Reads re2c's notation, and respells its patterns for `regex-automata`.

use std::collections::HashMap;

use super::reader::Reader;
use crate::Result;

/// A C file with one block of rules.
#[derive(Default)]
pub struct Lexicon<'a> {
    pub before: &'a str,
    pub after: &'a str,
    pub cursor: &'a str,
    pub marker: &'a str,
    /// Of those that match the most text, the first wins.
    pub rules: Vec<Rule<'a>>,
}

pub struct Rule<'a> {
    pub pattern: String,
    pub action: &'a str,
}

pub fn read(text: &str) -> Result<Lexicon<'_>> {
    let (before, block) = text.split_once("/*!re2c").ok_or("the scanner has no re2c block")?;
    let mut lexicon = Lexicon { before, ..Lexicon::default() };
    let mut reader = Reader::new(block);
    let mut definitions = HashMap::new();
    while !reader.accept("*/") {
        if reader.accept("re2c:") {
            setting(&mut reader, &mut lexicon)?;
        } else if let Some(name) = defined_name(&mut reader) {
            definitions.insert(name, pattern(&mut reader, &definitions)?);
            reader.expect(";")?;
        } else {
            let is_default = reader.accept("*");
            let pattern =
                if is_default { "(?s:.)".into() } else { pattern(&mut reader, &definitions)? };
            lexicon.rules.push(Rule { pattern, action: reader.block()? });
        }
    }
    lexicon.after = reader.rest();
    Ok(lexicon)
}

fn setting<'a>(reader: &mut Reader<'a>, lexicon: &mut Lexicon<'a>) -> Result {
    if reader.accept("define:YYCURSOR =") {
        lexicon.cursor = reader.word()?;
    } else if reader.accept("define:YYMARKER =") {
        lexicon.marker = reader.word()?;
    } else if !reader.accept("define:YYCTYPE = \"unsigned char\"") {
        reader.expect("yyfill:enable = 0")?;
    }
    reader.expect(";")
}

/// Takes `name =`, or nothing.
fn defined_name<'a>(reader: &mut Reader<'a>) -> Option<&'a str> {
    let mut ahead = *reader;
    let name = ahead.word().ok()?;
    ahead.expect("=").ok()?;
    *reader = ahead;
    Some(name)
}

/// Reads up to a `;` or an action.
fn pattern(reader: &mut Reader, definitions: &HashMap<&str, String>) -> Result<String> {
    let mut pattern = String::new();
    loop {
        pattern += &match reader.rest().as_bytes() {
            [b'{', b'0'..=b'9', ..] => format!("{{{}}}", reader.block()?),
            [b'{' | b';', ..] => return Ok(pattern),
            [b'"', ..] => format!("(?:{})", literal(reader.quoted('"')?)),
            [b'\'', ..] => format!("(?i:{})", literal(reader.quoted('\'')?)),
            [b'[', ..] => format!("[{}]", reader.quoted(']')?),
            [b'(' | b')' | b'|' | b'*' | b'+' | b'?', ..] => reader.take(1).into(),
            _ => {
                let name = reader.word()?;
                format!("(?:{})", definitions.get(name).ok_or(format!("`{name}` is undefined"))?)
            }
        };
    }
}

/// Both notations have the same escapes, so only the bare marks need one.
fn literal(text: &str) -> String {
    let mut pattern = String::new();
    let mut is_escaped = false;
    for character in text.chars() {
        if !is_escaped && "$()*+.?[]^{|}".contains(character) {
            pattern.push('\\');
        }
        pattern.push(character);
        is_escaped = !is_escaped && character == '\\';
    }
    pattern
}
