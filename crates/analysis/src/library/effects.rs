//! What library functions do with addresses. `effects.txt` has the table and its notation.

use std::sync::LazyLock;

use foldhash::HashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Base {
    Argument(usize),
    Result,
    New,
    Unseen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Term {
    pub base: Base,
    /// Whether it is any word of what the base points into.
    pub is_content: bool,
    /// Whether it may be anywhere in its object.
    pub is_moved: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Effect {
    Flow {
        to: Term,
        from: Term,
    },
    /// Each is the position of an argument.
    Copy {
        to: usize,
        from: usize,
        size: usize,
    },
    /// If the result of the call is used, it goes out of sight.
    Call {
        callee: usize,
        arguments: Vec<Term>,
    },
    Anything,
}

static TABLE: LazyLock<HashMap<&[u8], Vec<Effect>>> = LazyLock::new(|| {
    let mut table = HashMap::default();
    for line in include_str!("effects.txt").lines().filter(|line| !line.starts_with('#')) {
        let (statements, names) = line.split_once(':').expect("a row has a colon");
        let effects: Vec<_> = statements.split_whitespace().map(effect).collect();
        table.extend(names.split_whitespace().map(|name| (name.as_bytes(), effects.clone())));
    }
    table
});

/// What the function with a symbol does, if it is known.
pub(crate) fn effects(symbol: &[u8]) -> Option<&'static [Effect]> {
    // glibc has `fopen64` and `__isoc23_strtol` beside the plain names.
    let name = super::plain_name(symbol);
    let name = name.strip_prefix(b"__isoc99_").or(name.strip_prefix(b"__isoc23_")).unwrap_or(name);
    TABLE.get(name.strip_suffix(b"64").unwrap_or(name)).map(Vec::as_slice)
}

fn effect(statement: &str) -> Effect {
    let position = |text: &str| text.trim_start_matches('*').parse().expect("an argument's position");
    if let Some((callee, arguments)) = statement.trim_start_matches("?=").split_once('(') {
        let arguments = arguments.trim_end_matches(')').split_terminator(',').map(term).collect();
        return Effect::Call { callee: position(callee), arguments };
    }
    let Some((to, from)) = statement.split_once('=') else { return Effect::Anything };
    match from.split_once('#') {
        Some((from, size)) => Effect::Copy { to: position(to), from: position(from), size: position(size) },
        None => Effect::Flow { to: term(to), from: term(from) },
    }
}

fn term(text: &str) -> Term {
    let base = match text.trim_matches(['*', '+']) {
        "r" => Base::Result,
        "new" => Base::New,
        "?" => Base::Unseen,
        position => Base::Argument(position.parse().expect("an argument's position")),
    };
    Term { base, is_content: text.starts_with('*'), is_moved: text.ends_with('+') }
}
