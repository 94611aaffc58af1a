//! Writes the parser, by filling in parser.c.in, and the header that numbers the tokens.

use std::fmt::Write;

use super::lemon::{Grammar, Rule};
use super::tables::{self, Action, Tables};
use crate::Result;

pub fn header(grammar: &Grammar) -> Result<String> {
    let prefix = grammar.setting("token_prefix")?;
    let mut c = String::new();
    for (token, number) in grammar.tokens.iter().zip(1..) {
        writeln!(c, "#define {prefix}{token} {number}")?;
    }
    Ok(c)
}

pub fn source(grammar: &Grammar) -> Result<String> {
    let Tables { symbols, states } = tables::build(grammar)?;
    let (mut values, mut actions) = (String::new(), String::new());
    for symbol in &symbols[1..] {
        writeln!(values, "{} of_{symbol};", grammar.type_of(symbol)?)?;
    }
    for row in &states {
        let row: Vec<_> = row.iter().map(spelling).collect();
        writeln!(actions, "{{{}}},", row.join(", "))?;
    }

    let (mut lefts, mut lengths, mut reductions) = (String::new(), String::new(), String::new());
    for (index, rule) in grammar.rules.iter().enumerate() {
        let left = symbols.iter().take_while(|&&symbol| symbol != rule.left.symbols[0]).count();
        write!(lefts, "{left}, ")?;
        write!(lengths, "-{}, ", rule.right.len())?;
        writeln!(reductions, "case {index}: {{\n{}}} break;", reduction(grammar, rule)?)?;
    }

    let context = grammar.setting("extra_context")?;
    let context_name = context.rsplit([' ', '*']).next().unwrap_or(context);
    let mut c = String::new();
    for (index, piece) in include_str!("parser.c.in").split('@').enumerate() {
        match piece {
            text if index % 2 == 0 => c += text,
            "actions" => c += &actions,
            "context_name" => c += context_name,
            "lefts" => c += &lefts,
            "lengths" => c += &lengths,
            "reductions" => c += &reductions,
            "state_count" => c += &states.len().to_string(),
            "symbol_count" => c += &symbols.len().to_string(),
            "values" => c += &values,
            setting => c += grammar.setting(setting)?,
        }
    }
    Ok(c)
}

fn spelling(action: &Action) -> String {
    match action {
        Action::Shift(state) => state.to_string(),
        Action::Reduce(rule) => format!("YY_MIN_REDUCE + {rule}"),
        Action::Accept => "YY_ACCEPT_ACTION".into(),
        Action::Error => "YY_ERROR_ACTION".into(),
    }
}

/// The rule's action, with a variable for each label. `yyparts` is where the rule starts on the stack.
fn reduction(grammar: &Grammar, rule: &Rule) -> Result<String> {
    let mut c = String::new();
    for (index, part) in rule.right.iter().enumerate() {
        if let (Some(label), symbol) = (part.label, part.symbols[0]) {
            let c_type = grammar.type_of(symbol)?;
            writeln!(c, "{c_type} {label} = yyparts[{index}].value.of_{symbol};")?;
        }
    }
    let (Some(result), symbol) = (rule.left.label, rule.left.symbols[0]) else {
        return Ok(c + rule.action);
    };
    if rule.right.iter().all(|part| part.label != Some(result)) {
        writeln!(c, "{} {result};", grammar.type_of(symbol)?)?;
    }
    writeln!(c, "{}\nyyparts[0].value.of_{symbol} = {result};", rule.action)?;
    Ok(c)
}
