//! Writes the scanner: a label for each state of the patterns' automaton, then the actions.

use std::collections::BTreeMap;
use std::fmt::Write;

use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::nfa::thompson;
use regex_automata::util::primitives::StateID;
use regex_automata::util::{start, syntax};
use regex_automata::{Anchored, MatchKind};

use super::re2c::Lexicon;
use crate::Result;

type Dfa = dense::DFA<Vec<u32>>;

pub fn source(lexicon: &Lexicon) -> Result<String> {
    let Lexicon { before, after, cursor, marker, rules } = lexicon;
    let patterns: Vec<_> = rules.iter().map(|rule| &rule.pattern).collect();
    let dfa = dense::Builder::new()
        .configure(dense::Config::new().match_kind(MatchKind::All).start_kind(StartKind::Anchored))
        .syntax(syntax::Config::new().unicode(false).utf8(false))
        .thompson(thompson::Config::new().utf8(false))
        .build_many(&patterns)?;

    let mut c = format!("{before}\nint rule = 0;\n");
    let mut states = vec![dfa.start_state(&start::Config::new().anchored(Anchored::Yes))?];
    let mut written = 0;
    while let Some(&state) = states.get(written) {
        written += 1;
        writeln!(c, "state_{}:", state.as_usize())?;
        if let Some(rule) = matched_rule(&dfa, state) {
            writeln!(c, "{marker} = {cursor}, rule = {rule};")?;
        }
        // A state with no way on reads nothing, since its token may be the last byte of the text.
        let transitions = transitions(&dfa, state);
        if !transitions.is_empty() {
            writeln!(c, "switch (*{cursor}++) {{")?;
            for (next, bytes) in transitions {
                bytes.iter().try_for_each(|byte| write!(c, "case {byte}: "))?;
                writeln!(c, "goto state_{};", next.as_usize())?;
                if !states.contains(&next) {
                    states.push(next);
                }
            }
            c += "}\n";
        }
        c += "goto matched;\n";
    }

    writeln!(c, "matched:\n{cursor} = {marker};\nswitch (rule) {{")?;
    for (index, rule) in rules.iter().enumerate() {
        writeln!(c, "case {index}: {{{}}} break;", rule.action)?;
    }
    Ok(c + "}\n" + after)
}

/// The first rule that matches the text up to this state. The automaton tells one step late.
fn matched_rule(dfa: &Dfa, state: StateID) -> Option<usize> {
    let end = dfa.next_eoi_state(state);
    let count = if dfa.is_match_state(end) { dfa.match_len(end) } else { 0 };
    (0..count).map(|index| dfa.match_pattern(end, index).as_usize()).min()
}

/// The bytes that lead to each next state, but for the states that only tell of an earlier match.
fn transitions(dfa: &Dfa, state: StateID) -> BTreeMap<StateID, Vec<u8>> {
    let mut transitions = BTreeMap::<_, Vec<_>>::new();
    for byte in 0..=u8::MAX {
        transitions.entry(dfa.next_state(state, byte)).or_default().push(byte);
    }
    transitions.retain(|&next, _| {
        matched_rule(dfa, next).is_some()
            || (0..=u8::MAX).any(|byte| !dfa.is_dead_state(dfa.next_state(next, byte)))
    });
    transitions
}
