//! The grammar of names and of whole symbols.

use super::{Item, List, Parser};
use crate::mangling::{Node, NodeId, Receiver, Symbol};

/// A name, with what the rest of a function's symbol depends on.
pub struct Name {
    pub item: Item,
    scope: Option<NodeId>,
    /// The arguments that it ends with, if it is a template's.
    arguments: Option<List>,
    special: Special,
    is_qualified: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Special {
    No,
    /// A constructor or a destructor.
    Structor,
    /// A conversion to this type.
    Conversion(NodeId),
}

/// The abbreviations for `std`'s templates, and whether they stand for the instance for `char`.
const ABBREVIATIONS: &[(&[u8], &[u8], bool)] = &[
    (b"Sa", b"allocator", false),
    (b"Sb", b"basic_string", false),
    (b"Ss", b"basic_string", true),
    (b"Si", b"basic_istream", true),
    (b"So", b"basic_ostream", true),
    (b"Sd", b"basic_iostream", true),
];

impl<'m> Parser<'_, 'm> {
    /// A function, or a thunk to one.
    pub fn symbol(&mut self) -> Option<Symbol> {
        let offsets = match self.rest {
            [b'T', b'h', ..] => 1,
            [b'T', b'v', ..] => 2,
            [b'T' | b'G', ..] => return None,
            _ => 0,
        };
        for _ in 0..offsets {
            self.take_while(|&byte| byte != b'_');
            self.expect(b"_")?;
        }
        self.encoding()
    }

    pub fn encoding(&mut self) -> Option<Symbol> {
        let name = self.name()?;
        let states_result = name.arguments.is_some() && name.special == Special::No;
        if let Some(arguments) = name.arguments {
            self.arguments = arguments;
        }
        let ends = |parser: &mut Self| matches!(parser.peek(), 0 | b'E' | b'Q');
        let result = match name.special {
            Special::Conversion(to) => Some(to),
            _ if states_result && !ends(self) => self.ty().map(|result| result.node),
            _ => None,
        };
        let params = if states_result && result.is_none() { None } else { self.parameters(ends) };
        let is_standard = |scope| matches!(self.names.node(scope), Node::Name { scope: None, text: b"std", .. });
        let receiver = match name.scope {
            Some(scope) if is_standard(scope) => Receiver::None,
            // Only methods have qualifiers, or are constructors and destructors.
            Some(_) if name.is_qualified || name.special != Special::No => Receiver::Certain,
            Some(_) => Receiver::Possible,
            None => Receiver::None,
        };
        Some(Symbol { scope: name.scope, receiver, result, params: params.map(|(params, _)| params) })
    }

    pub fn name(&mut self) -> Option<Name> {
        self.nested(|parser| match parser.peek() {
            b'Z' => parser.local_name(),
            _ => parser.name_in(None),
        })
    }

    fn name_in(&mut self, scope: Option<Item>) -> Option<Name> {
        if self.eat(b"N") {
            return self.nested_name(scope);
        }
        let scope = if self.eat(b"St") { Some(self.standard_namespace()) } else { scope };
        let substituted = self.peek() == b'S';
        let (item, special) =
            if substituted { (self.substitution()?, Special::No) } else { self.unqualified_name(scope)? };
        let mut name = Name { item, scope: None, arguments: None, special, is_qualified: false };
        if self.peek() == b'I' {
            if !substituted {
                self.remember(item);
            }
            let (instance, arguments) = self.instance(item)?;
            (name.item, name.arguments) = (instance, Some(arguments));
        }
        Some(name)
    }

    fn nested_name(&mut self, mut prefix: Option<Item>) -> Option<Name> {
        let is_qualified = !self.take_while(|byte| b"rVKRO".contains(byte)).is_empty();
        self.eat(b"H");
        let (mut scope, mut arguments, mut special) = (None, None, Special::No);
        loop {
            let is_new = self.peek() != b'S';
            let item = match *self.rest {
                [b'I', ..] => self.instance(prefix?).map(|(item, list)| (arguments = Some(list), item).1)?,
                [b'S', b't', ..] => self.take(2).map(|_| self.standard_namespace())?,
                [b'S', ..] => self.substitution()?,
                [b'T', ..] => self.template_parameter()?,
                [b'D', b't' | b'T', ..] => self.decltype()?,
                _ => {
                    let (item, kind) = self.unqualified_name(prefix)?;
                    (scope, arguments, special) = (prefix.map(|prefix| prefix.node), None, kind);
                    item
                }
            };
            self.eat(b"M");
            if self.eat(b"E") {
                return Some(Name { item, scope, arguments, special, is_qualified });
            }
            prefix = Some(if is_new { self.remember(item) } else { item });
        }
    }

    fn local_name(&mut self) -> Option<Name> {
        let start = self.take(1).map(|_| self.rest)?;
        let outer = self.arguments.clone();
        self.encoding()?.params?;
        self.arguments = outer;
        // The function's own name is enough to keep local classes apart, and is the same in every symbol.
        let function = &start[..start.len() - self.rest.len()];
        let function = function.split(|&byte| byte == b'S' || byte == b'I').next().unwrap_or_default();
        self.expect(b"E")?;
        if self.eat(b"d") {
            self.index(10)?;
        }
        let scope = self.plain(Node::Local(function));
        let name = self.name_in(Some(scope))?;
        if self.eat(b"__") {
            self.index(10)?;
        } else if matches!(self.rest, [b'_', b'0'..=b'9', ..]) {
            self.take(2)?;
        }
        Some(name)
    }

    fn unqualified_name(&mut self, scope: Option<Item>) -> Option<(Item, Special)> {
        // A C++20 module's name, then internal linkage.
        while self.eat(b"WP") || self.eat(b"W") {
            let module = self.source_name().map(|_| self.unknown())?;
            self.remember(module);
        }
        self.eat(b"L");
        let (mut special, anonymous) = (Special::No, self.peek() == b'U');
        let text = match *self.rest {
            [b'0'..=b'9', ..] => self.source_name()?,
            [b'C', b'I', ..] => {
                special = Special::Structor;
                self.take(3).filter(|_| self.ty().is_some())?
            }
            [b'C' | b'D', b'0'..=b'9', ..] => {
                special = Special::Structor;
                self.take(2)?
            }
            [b'U', b't', ..] => self.take(2).and_then(|_| self.discriminator())?,
            [b'U', b'l', ..] => self.closure()?,
            [b'c', b'v', ..] => {
                special = Special::Conversion(self.take(2).and_then(|_| self.ty())?.node);
                b"operator"
            }
            [b'l', b'i', ..] => self.take(2).and_then(|_| self.source_name())?,
            [b'a'..=b'z', ..] => self.take(2)?,
            _ => return None,
        };
        while self.eat(b"B") {
            self.source_name()?;
        }
        // clang calls a closure `$_0` where it has internal linkage.
        let anonymous = anonymous || text.starts_with(b"$_");
        let item = match scope {
            Some(Item { dependent: true, .. }) => self.unknown(),
            _ => self.plain(Node::Name { scope: scope.map(|scope| scope.node), text, anonymous }),
        };
        Some((item, special))
    }

    fn closure(&mut self) -> Option<&'m [u8]> {
        self.take(2)?;
        while self.is_parameter_declaration() {
            self.parameter_declaration()?;
        }
        self.until_end(Self::ty)?;
        self.discriminator()
    }

    fn discriminator(&mut self) -> Option<&'m [u8]> {
        let digits = self.take_while(u8::is_ascii_digit);
        self.eat(b"_").then_some(digits)
    }

    pub fn source_name(&mut self) -> Option<&'m [u8]> {
        self.number().and_then(|length| self.take(length))
    }

    fn standard_namespace(&mut self) -> Item {
        self.plain(Node::Name { scope: None, text: b"std", anonymous: false })
    }

    pub fn substitution(&mut self) -> Option<Item> {
        let Some(&(_, text, for_char)) = ABBREVIATIONS.iter().find(|(code, ..)| self.eat(code)) else {
            let index = self.take(1).and_then(|_| self.index(36))?;
            return self.substitutions.get(index).copied();
        };
        let scope = Some(self.standard_namespace().node);
        let template = self.plain(Node::Name { scope, text, anonymous: false });
        if !for_char {
            return Some(template);
        }
        let arguments = [self.plain(Node::Builtin("char")).node].into();
        Some(self.plain(Node::Instance { template: template.node, arguments }))
    }
}
