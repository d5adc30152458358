//! Finding the top-level entities without parsing them.

use memchr::{memchr, memchr_iter, memmem};
use pointee_ir::limits::MAX_ENTITIES;
use rayon::prelude::*;

use super::lexer::{Kind, Lexer, Token};
use super::{Result, fail};

/// About how much text one thread outlines at a time.
const STRETCH_BYTES: usize = 1 << 20;

/// How the end of an entity is found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trust {
    /// By the layout that printers give text, which is many times faster. A wrong guess cannot go unnoticed,
    /// since each entity must parse from its start to just the start of the next.
    Lines,
    /// By reading every token.
    Tokens,
}

/// The text from the first token of an entity up to that of the next.
#[derive(Clone, Copy, Debug)]
pub struct Entity {
    pub start: u32,
    pub end: u32,
}

impl Entity {
    pub fn size(self) -> usize {
        (self.end - self.start) as usize
    }
}

/// The sorts of entity, in the order that they are parsed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    /// The target, the source's name and module-level assembly.
    Property,
    Type,
    Comdat,
    Group,
    Global,
    Node,
    NamedMetadata,
    UseListOrder,
    Summary,
}

/// The entities of a module, by sort.
#[derive(Default)]
pub struct Outline<'a> {
    pub source: &'a [u8],
    entities: [Vec<Entity>; Sort::Summary as usize + 1],
    /// The token that names each global, or stands where its name should.
    pub global_names: Vec<Token>,
    /// The number of each node.
    pub node_numbers: Vec<u64>,
}

impl std::ops::Index<Sort> for Outline<'_> {
    type Output = [Entity];

    fn index(&self, sort: Sort) -> &[Entity] {
        &self.entities[sort as usize]
    }
}

impl<'a> Outline<'a> {
    pub fn new(source: &'a [u8], trust: Trust) -> Result<Self> {
        let mut starts = vec![if source.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 }];
        if trust == Trust::Lines {
            let stretches = source.chunks(STRETCH_BYTES).enumerate().skip(1);
            starts.extend(stretches.filter_map(|(index, text)| Some(index * STRETCH_BYTES + entity_line(text)?)));
        }
        let outline = if let [start] = starts[..] {
            Self::of_stretch(source, start, trust)
        } else {
            starts.push(source.len());
            let stretches = starts.par_windows(2).map(|ends| Self::of_stretch(&source[..ends[1]], ends[0], trust));
            stretches.reduce_with(Self::join).unwrap_or_default()
        };
        match outline.entities.iter().find_map(|entities| entities.get(MAX_ENTITIES)) {
            Some(extra) => fail(Lexer(source).token(extra.start as usize), "the module has too many entities"),
            None => Ok(outline),
        }
    }

    fn join(mut self, mut next: Self) -> Self {
        self.entities.iter_mut().zip(&mut next.entities).for_each(|(ours, theirs)| ours.append(theirs));
        self.global_names.append(&mut next.global_names);
        self.node_numbers.append(&mut next.node_numbers);
        Self { source: next.source, ..self }
    }

    /// The entities from a position to the end of `source`.
    fn of_stretch(source: &'a [u8], mut position: usize, trust: Trust) -> Self {
        let mut outline = Self { source, ..Self::default() };
        let lexer = Lexer(source);
        let body_end = memmem::Finder::new("\n}");
        let (mut open, mut depth) = (None, 0usize);
        loop {
            let token = lexer.token(position);
            position = token.end as usize;
            let sort = sort_of(lexer, token, depth);
            if sort.is_some() || token.kind == Kind::End {
                if let Some((sort, start)) = open {
                    outline.entities[sort as usize].push(Entity { start, end: token.start });
                }
                let Some(sort) = sort else { break };
                (open, depth) = (Some((sort, token.start)), 0);
                match sort {
                    Sort::Global => outline.global_names.push(global_name(lexer, token)),
                    Sort::Node => outline.node_numbers.push(token.number),
                    _ => {}
                }
                if trust == Trust::Lines {
                    let rest = &source[position..];
                    let defines = token.kind == Kind::Word && token.text(source) == b"define";
                    let length = if defines { body_end.find(rest) } else { memchr(b'\n', rest) };
                    position += length.unwrap_or(rest.len());
                }
                continue;
            }
            match token.kind {
                // Any sort will do: this is no entity, as parsing it will say.
                _ if open.is_none() => open = Some((Sort::Property, token.start)),
                Kind::Brace => depth += 1,
                Kind::CloseBrace => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
        outline
    }
}

/// The first line of some text that looks like the start of a global or of metadata.
fn entity_line(text: &[u8]) -> Option<usize> {
    let mut lines = memchr_iter(b'\n', text).map(|end| end + 1);
    lines.find(|&start| ["define ", "declare ", "@", "!"].iter().any(|word| text[start..].starts_with(word.as_bytes())))
}

/// The sort of entity that a token starts, if it does, inside `depth` braces.
#[inline]
fn sort_of(lexer: Lexer<'_>, token: Token, depth: usize) -> Option<Sort> {
    let next = || next_token(lexer, token);
    let assigned = match token.kind {
        Kind::MdNumber => Sort::Node,
        Kind::MdName => Sort::NamedMetadata,
        Kind::Global | Kind::GlobalNumber => Sort::Global,
        Kind::Local | Kind::LocalNumber if depth == 0 => Sort::Type,
        Kind::Comdat => Sort::Comdat,
        Kind::Summary => Sort::Summary,
        Kind::Word => {
            return match token.text(lexer.0) {
                b"define" | b"declare" => Some(Sort::Global),
                b"attributes" => Some(Sort::Group),
                b"source_filename" | b"deplibs" => Some(Sort::Property),
                b"target" | b"module" if next().kind == Kind::Word => Some(Sort::Property),
                b"uselistorder" | b"uselistorder_bb" if depth == 0 => Some(Sort::UseListOrder),
                _ => None,
            };
        }
        _ => return None,
    };
    (lexer.0[token.end as usize..].starts_with(b" =") || next().kind == Kind::Equals).then_some(assigned)
}

#[inline(never)]
fn next_token(lexer: Lexer<'_>, token: Token) -> Token {
    lexer.token(token.end as usize)
}

/// The name of the global that starts with `first`: for a function, the first outside its attachments.
fn global_name(lexer: Lexer<'_>, first: Token) -> Token {
    let (mut token, mut depth) = (first, 0usize);
    loop {
        match token.kind {
            Kind::Global | Kind::GlobalNumber if depth == 0 => return token,
            Kind::Brace | Kind::Paren => depth += 1,
            Kind::CloseBrace | Kind::CloseParen => depth = depth.saturating_sub(1),
            _ => {}
        }
        token = next_token(lexer, token);
        if token.kind == Kind::End || token.kind == Kind::Word && sort_of(lexer, token, 0).is_some() {
            return first;
        }
    }
}
