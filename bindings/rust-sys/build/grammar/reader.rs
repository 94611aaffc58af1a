//! The pieces that both notations are made of: words, marks, comments and blocks of C.

use crate::Result;

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    rest: &'a str,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str) -> Self {
        Reader { rest: text }
    }

    /// What is left, after any spaces and comments.
    pub fn rest(&mut self) -> &'a str {
        loop {
            self.rest = self.rest.trim_start();
            let end = match self.rest.get(..2) {
                Some("//") => "\n",
                Some("/*") => "*/",
                _ => return self.rest,
            };
            self.rest = self.rest.split_once(end).map_or("", |(_, after)| after);
        }
    }

    pub fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest().split_at(length);
        taken
    }

    pub fn accept(&mut self, mark: &str) -> bool {
        let is_there = self.rest().starts_with(mark);
        if is_there {
            self.take(mark.len());
        }
        is_there
    }

    pub fn expect(&mut self, mark: &str) -> Result {
        if self.accept(mark) { Ok(()) } else { self.fail() }
    }

    pub fn word(&mut self) -> Result<&'a str> {
        let rest = self.rest();
        match rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_') {
            Some(length @ 1..) => Ok(self.take(length)),
            _ => self.fail(),
        }
    }

    /// What lies between the next character and `close`, which a backslash escapes.
    pub fn quoted(&mut self, close: char) -> Result<&'a str> {
        let mut characters = self.rest().char_indices().skip(1);
        while let Some((at, character)) = characters.next() {
            if character == close {
                return Ok(&self.take(at + 1)[1..at]);
            } else if character == '\\' {
                characters.next();
            }
        }
        self.fail()
    }

    /// What lies between a pair of braces.
    pub fn block(&mut self) -> Result<&'a str> {
        self.expect("{")?;
        let start = self.rest;
        while !self.rest().starts_with('}') {
            match self.rest.chars().next() {
                Some('{') => self.block()?,
                Some(quote @ ('"' | '\'')) => self.quoted(quote)?,
                Some(other) => self.take(other.len_utf8()),
                None => return self.fail(),
            };
        }
        let inside = &start[..start.len() - self.rest.len()];
        self.take(1);
        Ok(inside)
    }

    pub fn fail<T>(&mut self) -> Result<T> {
        let line = self.rest().lines().next().unwrap_or_default();
        Err(format!("grammar/ has notation that cargo's build does not know, at `{line}`").into())
    }
}
