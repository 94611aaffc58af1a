//! Reads lemon's notation.

use std::collections::HashMap;

use super::reader::Reader;
use crate::Result;

#[derive(Default)]
pub struct Grammar<'a> {
    /// The value of each directive that may be given once, such as `%name`.
    settings: HashMap<&'a str, &'a str>,
    types: HashMap<&'a str, &'a str>,
    /// In the order of their first mention, which numbers them from 1.
    pub tokens: Vec<&'a str>,
    pub rules: Vec<Rule<'a>>,
}

pub struct Rule<'a> {
    pub left: Part<'a>,
    pub right: Vec<Part<'a>>,
    pub action: &'a str,
}

/// A nonterminal or a choice of tokens, and the name that the action has for its value.
pub struct Part<'a> {
    pub symbols: Vec<&'a str>,
    pub label: Option<&'a str>,
}

pub fn is_token(symbol: &str) -> bool {
    symbol.starts_with(|first: char| first.is_ascii_uppercase())
}

pub fn read(text: &str) -> Result<Grammar<'_>> {
    let mut grammar = Grammar::default();
    let mut reader = Reader::new(text);
    while !reader.rest().is_empty() {
        if reader.accept("%") {
            grammar.read_directive(&mut reader)?;
        } else {
            grammar.read_rule(&mut reader)?;
        }
    }
    Ok(grammar)
}

impl<'a> Grammar<'a> {
    pub fn setting(&self, name: &str) -> Result<&'a str> {
        Ok(self.settings.get(name).ok_or(format!("the grammar has no %{name}"))?)
    }

    /// The C type of a symbol's value.
    pub fn type_of(&self, symbol: &str) -> Result<&'a str> {
        match self.types.get(symbol) {
            Some(given) => Ok(given),
            None => self.setting(if is_token(symbol) { "token_type" } else { "default_type" }),
        }
    }

    fn read_directive(&mut self, reader: &mut Reader<'a>) -> Result {
        let mut start = *reader;
        let name = reader.word()?;
        let earlier = match name {
            "name" | "stack_size" | "start_symbol" | "token_prefix" => {
                self.settings.insert(name, reader.word()?)
            }
            "code" | "default_type" | "extra_context" | "include" | "stack_overflow"
            | "syntax_error" | "token_type" => self.settings.insert(name, reader.block()?),
            "type" => self.types.insert(reader.word()?, reader.block()?),
            "token" => {
                while !reader.accept(".") {
                    self.read_symbol(reader)?;
                }
                None
            }
            _ => return start.fail(),
        };
        earlier.map_or(Ok(()), |_| start.fail())
    }

    fn read_rule(&mut self, reader: &mut Reader<'a>) -> Result {
        let left = self.read_part(reader)?;
        reader.expect("::=")?;
        let mut right = Vec::new();
        while !reader.accept(".") {
            right.push(self.read_part(reader)?);
        }
        let action = if reader.rest().starts_with('{') { reader.block()? } else { "" };
        self.rules.push(Rule { left, right, action });
        Ok(())
    }

    fn read_part(&mut self, reader: &mut Reader<'a>) -> Result<Part<'a>> {
        let mut part = Part { symbols: vec![self.read_symbol(reader)?], label: None };
        while reader.accept("|") {
            part.symbols.push(self.read_symbol(reader)?);
        }
        if reader.accept("(") {
            part.label = Some(reader.word()?);
            reader.expect(")")?;
        }
        Ok(part)
    }

    fn read_symbol(&mut self, reader: &mut Reader<'a>) -> Result<&'a str> {
        let symbol = reader.word()?;
        if is_token(symbol) && !self.tokens.contains(&symbol) {
            self.tokens.push(symbol);
        }
        Ok(symbol)
    }
}
