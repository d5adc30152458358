//! Types written as in C: `struct node **`, `int (*)(void *, size_t)`, `ns::Map<int, char> *`.

use bstr::{BStr, ByteSlice};
use pointee_ir::Type;

use super::{abi, deeper, scalars};
use crate::pointee::evidence::Evidence;
use crate::pointee::solve::Solver;
use crate::pointee::table::{Keyword, Term};

/// What a text lacks to be a type, as in "expected `)`".
pub type Expected = &'static str;

const QUALIFIERS: [&str; 9] =
    ["const", "volatile", "restrict", "__restrict", "__global", "__local", "__constant", "__private", "__generic"];
const SCALAR_WORDS: [&str; 8] = ["unsigned", "signed", "long", "short", "int", "char", "double", "__int128"];

/// The term for a type. `?` stands for a pointee that is left to inference.
pub fn parse(solver: &mut Solver, text: &[u8], evidence: Evidence) -> Result<Term, Expected> {
    let mut parser = Parser { solver, rest: text, evidence };
    let term = parser.ty(0)?.ok_or("a type")?;
    if parser.rest.trim_ascii().is_empty() { Ok(term) } else { Err("the end of the type") }
}

struct Parser<'a, 'm> {
    solver: &'a mut Solver<'m>,
    rest: &'a [u8],
    evidence: Evidence,
}

impl<'a> Parser<'a, '_> {
    fn eat(&mut self, token: &str) -> bool {
        let rest = self.rest.trim_ascii_start().strip_prefix(token.as_bytes());
        let splits_word = |rest: &&[u8]| token.ends_with(char::is_alphanumeric) && rest.first().is_some_and(is_word);
        rest.filter(|rest| !splits_word(rest)).map(|rest| self.rest = rest).is_some()
    }

    fn skip_qualifiers(&mut self) {
        while QUALIFIERS.iter().any(|qualifier| self.eat(qualifier)) {}
    }

    fn ty(&mut self, depth: u32) -> Result<Option<Term>, Expected> {
        let base = self.base()?;
        self.declarator(base, depth)
    }

    fn base(&mut self) -> Result<Option<Term>, Expected> {
        let module = self.solver.module;
        self.skip_qualifiers();
        if self.eat("?") {
            return Ok(None);
        }
        let start = self.rest.trim_ascii_start();
        while SCALAR_WORDS.iter().any(|word| self.eat(word)) {}
        if let Some(words) = start.get(..start.len().saturating_sub(self.rest.len())).filter(|words| !words.is_empty())
        {
            let scalar = scalars::named(module, words).ok_or("a scalar type of this target")?;
            return self.vector_suffix(scalar).map(Some);
        }
        let keyword =
            [Keyword::Struct, Keyword::Class, Keyword::Union].into_iter().find(|keyword| self.eat(keyword.word()));
        let name = self.name().ok_or("the name of a type")?;
        let digits = name.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
        let (stem, count) = name.split_at(name.len() - digits);
        let count = count.to_str().ok().and_then(|count| count.parse().ok());
        let scalar = match (stem, count) {
            (b"i" | b"u", Some(bits @ 1..=128)) => Some(Term::Scalar(module.types.int(bits))),
            (b"f", Some(32)) => Some(Term::Scalar(Type::FLOAT)),
            (b"f", Some(64)) => Some(Term::Scalar(Type::DOUBLE)),
            // OpenCL's `float4`.
            (_, Some(lanes @ 2..=16)) => {
                scalars::named(module, stem).and_then(|lane| scalars::vector(module, lane, lanes))
            }
            _ => None,
        };
        match scalar.or_else(|| scalars::named(module, name)).filter(|_| keyword.is_none()) {
            Some(scalar) => self.vector_suffix(scalar).map(Some),
            None => Ok(Some(Term::Record(self.solver.table.record_named(keyword.unwrap_or(Keyword::Struct), name)))),
        }
    }

    /// clang's spelling of a vector, after its element.
    fn vector_suffix(&mut self, scalar: Term) -> Result<Term, Expected> {
        if !self.eat("__attribute__((ext_vector_type(") {
            return Ok(scalar);
        }
        let lanes = self.number().and_then(|lanes| lanes.try_into().ok()).filter(|_| self.eat(")))"));
        lanes.and_then(|lanes| scalars::vector(self.solver.module, scalar, lanes)).ok_or("a number of lanes")
    }

    /// A qualified name with its template arguments.
    fn name(&mut self) -> Option<&'a BStr> {
        const ANONYMOUS: &[u8] = b"(anonymous namespace)";
        let text = self.rest.trim_ascii_start();
        let (mut length, mut depth) = (0, 0usize);
        while let Some(byte) = text.get(length) {
            length += match byte {
                b'<' => (depth += 1, 1).1,
                b'>' if depth > 0 => (depth -= 1, 1).1,
                b'(' if text[length..].starts_with(ANONYMOUS) => ANONYMOUS.len(),
                _ if depth > 0 || is_word(byte) || *byte == b':' => 1,
                _ => break,
            };
        }
        self.rest = &text[length..];
        (length > 0 && depth == 0).then(|| text[..length].as_bstr())
    }

    fn number(&mut self) -> Option<u64> {
        self.name()?.to_str().ok()?.parse().ok()
    }

    fn declarator(&mut self, mut term: Option<Term>, mut depth: u32) -> Result<Option<Term>, Expected> {
        loop {
            depth = deeper(depth).ok_or("a type that nests less deeply")?;
            self.skip_qualifiers();
            if !(self.eat("*") || self.eat("&&") || self.eat("&")) {
                break;
            }
            term = Some(self.solver.table.pointer_to(term, self.evidence));
        }
        // In `(*)[4]` and `(*)(int)` what follows the parentheses applies first.
        let text = self.rest.trim_ascii_start();
        if !(text.starts_with(b"(*") || text.starts_with(b"(&")) {
            return self.suffixes(term, depth);
        }
        let mut open = 0;
        let close = text.iter().position(|&byte| {
            open += i32::from(byte == b'(') - i32::from(byte == b')');
            open == 0
        });
        let (inner, rest) = text.split_at(close.ok_or("`)`")?);
        self.rest = &rest[1..];
        let term = self.suffixes(term, depth)?;
        let rest = std::mem::replace(&mut self.rest, &inner[1..]);
        let term = self.declarator(term, depth)?;
        std::mem::replace(&mut self.rest, rest).trim_ascii().is_empty().then_some(term).ok_or("`)`")
    }

    fn suffixes(&mut self, term: Option<Term>, depth: u32) -> Result<Option<Term>, Expected> {
        let depth = deeper(depth).ok_or("a type that nests less deeply")?;
        if self.eat("[") {
            let length = self.number().unwrap_or(0);
            self.eat("]").then_some(()).ok_or("`]`")?;
            let element =
                self.suffixes(term, depth)?.filter(|element| !matches!(element, Term::Void | Term::Function { .. }));
            return Ok(Some(self.solver.table.array(element.ok_or("an element with a size")?, length)));
        }
        if !self.eat("(") {
            return Ok(term);
        }
        let (mut parts, mut variadic) = (vec![term.ok_or("a result type")?], false);
        while !self.eat(")") {
            if parts.len() > 1 && !self.eat(",") || variadic {
                return Err("`,` or `)`");
            }
            variadic = self.eat("...");
            if !variadic {
                parts.extend(Some(self.ty(depth)?.ok_or("a parameter type")?).filter(|&param| param != Term::Void));
            }
        }
        abi::function_type(&mut self.solver.table, &parts, variadic)
            .map(Some)
            .ok_or("a function of scalars and pointers")
    }
}

fn is_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}
