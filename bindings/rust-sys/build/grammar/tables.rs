//! The grammar's LALR(1) tables, with the default reductions that lemon would choose. Recovery from
//! an error depends on those.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use lalry::config::DefaultConfig;
use lalry::{LR1State, LRAction, Rhs, Symbol};

use super::lemon::{Grammar, Rule, is_token};
use crate::Result;

/// The end of the text, as a symbol.
const END: &str = "$";
const START: &str = "$start";

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Shift(usize),
    Reduce(usize),
    Accept,
    Error,
}

pub struct Tables<'a> {
    /// The end, the tokens, and then the nonterminals.
    pub symbols: Vec<&'a str>,
    /// For each state, an action for each symbol.
    pub states: Vec<Vec<Action>>,
}

pub fn build<'a>(grammar: &Grammar<'a>) -> Result<Tables<'a>> {
    let start = grammar.setting("start_symbol")?;
    let mut rules = BTreeMap::<_, Vec<_>>::new();
    for (index, rule) in grammar.rules.iter().enumerate() {
        let choices = choices(rule).into_iter().map(|syms| Rhs { syms, act: index });
        rules.entry(rule.left.symbols[0]).or_default().extend(choices);
    }
    let symbols: Vec<_> =
        [END].iter().chain(&grammar.tokens).chain(rules.keys()).copied().collect();
    rules.insert(START, vec![Rhs { syms: vec![Symbol::Nonterminal(start)], act: usize::MAX }]);

    let (productions, config) = (lalry::Grammar { rules, start: START }, DefaultConfig::new());
    let table = productions
        .lalr1(&config)
        .map_err(|conflict| format!("the grammar has a conflict: {conflict:?}"))?;
    let states = table.states.iter().map(|state| {
        let mut row: Vec<_> = symbols.iter().map(|symbol| action(state, symbol)).collect();
        reduce_by_default(&mut row, |rule| grammar.rules[rule].left.symbols[0] != start);
        row
    });
    Ok(Tables { states: states.collect(), symbols })
}

/// A right-hand side for each way of choosing among the rule's `A|B`.
fn choices<'a>(rule: &Rule<'a>) -> Vec<Vec<Symbol<&'a str, &'a str>>> {
    let mut sides = vec![Vec::new()];
    for part in &rule.right {
        let shorter = std::mem::take(&mut sides);
        for &name in &part.symbols {
            let symbol =
                if is_token(name) { Symbol::Terminal(name) } else { Symbol::Nonterminal(name) };
            sides.extend(shorter.iter().map(|side| [side, std::slice::from_ref(&symbol)].concat()));
        }
    }
    sides
}

fn action(state: &LR1State<&str, &str, usize>, symbol: &str) -> Action {
    let on_token = if symbol == END { state.eof.as_ref() } else { state.lookahead.get(&symbol) };
    match on_token {
        Some(LRAction::Shift(next)) => Action::Shift(*next),
        Some(LRAction::Reduce(_, side)) => Action::Reduce(side.act),
        Some(LRAction::Accept) => Action::Accept,
        None => state.goto.get(&symbol).map_or(Action::Error, |&next| Action::Shift(next)),
    }
}

/// Replaces the errors by the reduction that the most tokens ask for, or the first of several such.
fn reduce_by_default(row: &mut [Action], may_be_default: impl Fn(usize) -> bool) {
    let default = row
        .iter()
        .filter(|action| matches!(action, Action::Reduce(rule) if may_be_default(*rule)))
        .min_by_key(|action| Reverse(row.iter().filter(|other| other == action).count()));
    if let Some(&default) = default {
        row.iter_mut()
            .filter(|action| **action == Action::Error)
            .for_each(|action| *action = default);
    }
}
