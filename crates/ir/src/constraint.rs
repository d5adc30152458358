//! The constraint string of inline assembly.

use bstr::ByteSlice;

use crate::InlineAsm;

/// What a constraint stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// `=r`
    Output,
    /// `r`
    Input,
    /// `!i`, from LLVM 15: an indirect target of a `callbr`.
    Label,
    /// `~{memory}`
    Clobber,
}

/// One of the comma-separated constraints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Constraint<'a> {
    pub role: Role,
    /// Whether the argument is the operand's address: `*`.
    pub indirect: bool,
    /// The whole spelling.
    pub text: &'a [u8],
}

impl Constraint<'_> {
    /// Whether the call passes an argument for it.
    pub fn has_argument(&self) -> bool {
        self.role == Role::Input || self.role == Role::Output && self.indirect
    }
}

impl InlineAsm {
    /// The constraints in order, unless they are malformed.
    pub fn parsed_constraints(&self) -> Option<Vec<Constraint<'_>>> {
        let mut parsed: Vec<Constraint> = Vec::new();
        let mut ties = foldhash::HashMap::default();
        for text in self.constraints.split_str(",").filter(|_| !self.constraints.is_empty()) {
            let (role, rest) = match text {
                [b'=', rest @ ..] => (Role::Output, rest),
                [b'!', rest @ ..] => (Role::Label, rest),
                [b'~', rest @ ..] if rest.starts_with(b"{") => (Role::Clobber, rest),
                [b'~', ..] => return None,
                _ => (Role::Input, text),
            };
            let after_star = rest.strip_prefix(b"*");
            for tie in tied_outputs(role, after_star.unwrap_or(rest))? {
                let is_first = *ties.entry(tie).or_insert(parsed.len()) == parsed.len();
                (role == Role::Input && parsed.get(tie.1)?.role == Role::Output && is_first).then_some(())?;
            }
            parsed.push(Constraint { role, indirect: after_star.is_some(), text });
        }
        Some(parsed)
    }
}

/// The outputs that a constraint's codes name by number, each with the alternative that names it.
fn tied_outputs(role: Role, text: &[u8]) -> Option<Vec<(usize, usize)>> {
    let (modifiers, mut codes) = text.split_at(text.find_not_byteset(b"&%")?);
    let fits = matches!((modifiers, role), (b"" | b"%", _) | (b"&" | b"&%" | b"%&", Role::Output));
    (fits && !matches!(codes[0], b'#' | b'*')).then_some(())?;
    let (mut ties, mut alternative) = (Vec::new(), 0);
    while let [first, rest @ ..] = codes {
        let length = match first {
            b'{' => codes.find_byte(b'}')? + 1,
            b'^' => 3,
            b'@' => 2 + char::from(*rest.first()?).to_digit(10)? as usize,
            b'0'..=b'9' => {
                let digits = codes.iter().take_while(|byte| byte.is_ascii_digit()).count();
                ties.push((alternative, codes[..digits].to_str().ok()?.parse().ok()?));
                digits
            }
            _ => 1,
        };
        alternative += usize::from(*first == b'|');
        codes = codes.get(length..)?;
    }
    Some(ties)
}
