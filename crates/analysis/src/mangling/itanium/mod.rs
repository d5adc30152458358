//! The grammar of the Itanium C++ ABI. This file has its types and template arguments.

mod expression;
mod name;

use smallvec::SmallVec;

use super::{Names, Node, NodeId, deeper};

/// A node, and whether its spelling involves a template parameter. A name inside such a scope may be a typedef.
#[derive(Clone, Copy)]
pub struct Item {
    pub node: NodeId,
    pub dependent: bool,
}

pub type List = SmallVec<NodeId, 6>;

/// Reads one symbol.
pub struct Parser<'a, 'm> {
    pub names: &'a mut Names<'m>,
    pub rest: &'m [u8],
    /// What `S_`, `S0_` and so on stand for.
    pub substitutions: SmallVec<Item, 32>,
    /// What `T_`, `T0_` and so on stand for.
    pub arguments: List,
    depth: u32,
}

const BUILTINS: &[(&[u8], &str)] = &[
    (b"v", "void"),
    (b"i", "int"),
    (b"m", "unsigned long"),
    (b"c", "char"),
    (b"b", "bool"),
    (b"j", "unsigned int"),
    (b"f", "float"),
    (b"d", "double"),
    (b"l", "long"),
    (b"h", "unsigned char"),
    (b"a", "signed char"),
    (b"s", "short"),
    (b"t", "unsigned short"),
    (b"x", "long long"),
    (b"y", "unsigned long long"),
    (b"w", "wchar_t"),
    (b"n", "__int128"),
    (b"o", "unsigned __int128"),
    (b"e", "long double"),
    (b"g", "__float128"),
    (b"z", "..."),
    (b"Dn", "decltype(nullptr)"),
    (b"Dh", "half"),
    (b"Di", "char32_t"),
    (b"Ds", "char16_t"),
    (b"Du", "char8_t"),
    (b"Da", "auto"),
    (b"Dc", "decltype(auto)"),
    (b"DF16_", "_Float16"),
    (b"DF16b", "__bf16"),
];

impl<'a, 'm> Parser<'a, 'm> {
    pub fn new(names: &'a mut Names<'m>, mangled: &'m [u8]) -> Self {
        Self { names, rest: mangled, substitutions: SmallVec::new(), arguments: List::new(), depth: 0 }
    }

    pub fn peek(&self) -> u8 {
        self.rest.first().copied().unwrap_or(0)
    }

    #[inline]
    pub fn eat(&mut self, prefix: &[u8]) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    pub fn expect(&mut self, prefix: &[u8]) -> Option<()> {
        self.eat(prefix).then_some(())
    }

    pub fn take(&mut self, count: usize) -> Option<&'m [u8]> {
        self.rest.split_off(..count)
    }

    pub fn take_while(&mut self, wanted: impl Fn(&u8) -> bool) -> &'m [u8] {
        self.take(self.rest.iter().take_while(|byte| wanted(byte)).count()).unwrap_or_default()
    }

    pub fn number(&mut self) -> Option<usize> {
        let digits = Some(self.take_while(u8::is_ascii_digit)).filter(|digits| !digits.is_empty())?;
        digits.iter().try_fold(0usize, |number, digit| number.checked_mul(10)?.checked_add(usize::from(digit - b'0')))
    }

    /// `_` is 0 and `0_` is 1, with digits in this radix.
    pub fn index(&mut self, radix: u32) -> Option<usize> {
        let digits = self.take_while(|&byte| !byte.is_ascii_lowercase() && char::from(byte).is_digit(radix));
        self.expect(b"_")?;
        match digits {
            [] => Some(0),
            _ => usize::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()?.checked_add(1),
        }
    }

    /// Runs a rule that may contain itself.
    pub fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.depth = deeper(self.depth)?;
        let parsed = rule(self);
        self.depth -= 1;
        parsed
    }

    pub fn plain(&mut self, node: Node<'m>) -> Item {
        Item { node: self.names.intern(node), dependent: false }
    }

    pub fn unknown(&mut self) -> Item {
        Item { node: self.names.intern(Node::Unknown), dependent: true }
    }

    pub fn remember(&mut self, item: Item) -> Item {
        self.substitutions.push(item);
        item
    }

    pub fn ty(&mut self) -> Option<Item> {
        if matches!(self.peek(), b'a'..=b'z' | b'D')
            && let Some(&(_, name)) = BUILTINS.iter().find(|(code, _)| self.eat(code))
        {
            return Some(self.plain(Node::Builtin(name)));
        }
        if self.peek() == b'S' && !self.rest.starts_with(b"St") {
            let item = self.substitution()?;
            if self.peek() != b'I' {
                return Some(item);
            }
            return self.instance(item).map(|(item, _)| self.remember(item));
        }
        self.nested(Self::compound_type).map(|item| self.remember(item))
    }

    fn compound_type(&mut self) -> Option<Item> {
        match *self.rest {
            [b'r' | b'V' | b'K' | b'U', ..] if !self.rest.starts_with(b"Ut") => self.qualified_type(),
            [b'P', ..] => self.wrapped(1, Node::Pointer),
            [b'R' | b'O', ..] => self.wrapped(1, Node::Reference),
            [b'F', ..] | [b'D', b'o' | b'O' | b'w' | b'x', ..] => self.function_type(),
            [b'A', ..] => self.sized(1, Node::Array),
            [b'D', b'v', ..] => self.sized(2, |element, lanes| Node::Vector(element, lanes as u32)),
            [b'D', b'p', ..] => self.take(2).and_then(|_| self.ty()),
            [b'D', b't' | b'T', ..] => self.decltype(),
            [b'M', ..] => self.take(1).and_then(|_| self.ty()).and_then(|_| self.ty()).map(|_| self.unknown()),
            [b'C' | b'G', ..] => self.take(1).and_then(|_| self.ty()).map(|_| self.unknown()),
            [b'u', ..] => {
                self.take(1).and_then(|_| self.source_name())?;
                self.skip_arguments().map(|()| self.unknown())
            }
            [b'T', b's' | b'u' | b'e', ..] => self.take(2).and_then(|_| self.name()).map(|name| name.item),
            [b'T', ..] => {
                let item = self.template_parameter()?;
                if self.peek() != b'I' {
                    return Some(item);
                }
                self.remember(item);
                self.instance(item).map(|(item, _)| item)
            }
            _ => self.name().map(|name| name.item),
        }
    }

    /// Applies a type constructor, to each type of a pack if need be. References collapse.
    fn wrap(&mut self, inner: NodeId, constructor: impl Fn(NodeId) -> Node<'m> + Copy) -> NodeId {
        let wrap_one = |names: &mut Names<'m>, inner| match (constructor(inner), names.node(inner)) {
            (Node::Reference(_) | Node::Const(_), Node::Reference(_)) | (Node::Const(_), Node::Const(_)) => inner,
            (node, _) => names.intern(node),
        };
        let Node::Pack(types) = self.names.node(inner).clone() else { return wrap_one(self.names, inner) };
        let wrapped = types.iter().map(|&ty| wrap_one(self.names, ty)).collect();
        self.names.intern(Node::Pack(wrapped))
    }

    fn wrapped(&mut self, skipped: usize, constructor: impl Fn(NodeId) -> Node<'m> + Copy) -> Option<Item> {
        let inner = self.take(skipped).and_then(|_| self.ty())?;
        Some(Item { node: self.wrap(inner.node, constructor), ..inner })
    }

    /// An array or a vector, whose length may be an expression.
    fn sized(&mut self, skipped: usize, constructor: fn(NodeId, u64) -> Node<'m>) -> Option<Item> {
        self.take(skipped)?;
        let length = match self.peek() {
            b'_' => Some(0),
            b'0'..=b'9' => self.number(),
            _ => self.expression().map(|length| match *self.names.node(length.node) {
                Node::Literal(digits) => str::from_utf8(digits).ok()?.parse().ok(),
                _ => None,
            })?,
        };
        self.expect(b"_")?;
        match length {
            Some(length) => self.wrapped(0, |element| constructor(element, length as u64)),
            None => self.ty().map(|_| self.unknown()),
        }
    }

    fn qualified_type(&mut self) -> Option<Item> {
        // Address spaces are vendor qualifiers.
        while self.eat(b"U") {
            self.source_name().and_then(|_| self.skip_arguments())?;
        }
        let is_const = self.take_while(|byte| b"rVK".contains(byte)).contains(&b'K');
        match self.peek() {
            // The qualifiers of a method's type are part of it, with no substitution between.
            b'F' => self.function_type(),
            _ if is_const => self.wrapped(0, Node::Const),
            _ => self.ty(),
        }
    }

    fn function_type(&mut self) -> Option<Item> {
        if self.eat(b"DO") {
            self.expression().and_then(|_| self.expect(b"E"))?;
        } else if self.eat(b"Dw") {
            self.until_end(Self::ty)?;
        }
        _ = (self.eat(b"Do"), self.eat(b"Dx"));
        self.expect(b"F")?;
        self.eat(b"Y");
        let result = self.ty()?;
        let (params, dependent) =
            self.parameters(|parser| parser.eat(b"E") || parser.eat(b"RE") || parser.eat(b"OE"))?;
        let node = self.names.intern(Node::Function { result: result.node, params });
        Some(Item { node, dependent: dependent || result.dependent })
    }

    /// The types of parameters, up to where `ends` says so.
    pub fn parameters(&mut self, ends: impl Fn(&mut Self) -> bool) -> Option<(Box<[NodeId]>, bool)> {
        let (mut params, mut dependent) = (List::new(), false);
        while !ends(self) {
            let param = self.ty()?;
            dependent |= param.dependent;
            match self.names.node(param.node) {
                Node::Builtin("void") => {}
                Node::Pack(types) => params.extend_from_slice_copy(types),
                _ => params.push(param.node),
            }
        }
        Some((params.as_slice().into(), dependent))
    }

    /// Repeats a rule up to an `E`.
    pub fn until_end<T>(&mut self, rule: impl Fn(&mut Self) -> Option<T>) -> Option<()> {
        while !self.eat(b"E") {
            rule(self)?;
        }
        Some(())
    }

    pub fn decltype(&mut self) -> Option<Item> {
        self.take(2).and_then(|_| self.expression()).and_then(|_| self.expect(b"E")).map(|()| self.unknown())
    }

    pub fn template_parameter(&mut self) -> Option<Item> {
        self.expect(b"T")?;
        if self.eat(b"L") {
            return self.index(10).and_then(|_| self.index(10)).map(|_| self.unknown());
        }
        let index = self.index(10)?;
        Some(self.arguments.get(index).copied().map_or_else(|| self.unknown(), |node| Item { node, dependent: true }))
    }

    /// A template with the arguments that follow, and those as they are numbered.
    pub fn instance(&mut self, template: Item) -> Option<(Item, List)> {
        self.expect(b"I")?;
        let (arguments, dependent) = self.nested(Self::argument_list)?;
        let node = match self.names.node(template.node) {
            Node::Unknown => template.node,
            _ => self.names.intern(Node::Instance { template: template.node, arguments: self.flatten(&arguments) }),
        };
        Some((Item { node, dependent: dependent || template.dependent }, arguments))
    }

    pub fn skip_arguments(&mut self) -> Option<()> {
        if self.eat(b"I") { self.nested(Self::argument_list).map(drop) } else { Some(()) }
    }

    pub fn argument_list(&mut self) -> Option<(List, bool)> {
        let (mut arguments, mut dependent) = (List::new(), false);
        while !self.eat(b"E") {
            if self.eat(b"Q") {
                self.expression()?;
            } else if self.is_parameter_declaration() {
                self.parameter_declaration()?;
            } else {
                let argument = self.argument()?;
                arguments.push(argument.node);
                dependent |= argument.dependent;
            }
        }
        Some((arguments, dependent))
    }

    fn argument(&mut self) -> Option<Item> {
        if self.eat(b"X") {
            self.expression().filter(|_| self.eat(b"E"))
        } else if self.eat(b"J") {
            let (arguments, dependent) = self.nested(Self::argument_list)?;
            Some(Item { node: self.names.intern(Node::Pack(self.flatten(&arguments))), dependent })
        } else if self.peek() == b'L' {
            self.expression()
        } else {
            self.ty()
        }
    }

    /// A list with its packs spliced in. Packs of packs could double at each step, so the length is bounded.
    fn flatten(&self, arguments: &[NodeId]) -> Box<[NodeId]> {
        const LONGEST: usize = 256;
        let spliced = arguments.iter().flat_map(|argument| match self.names.node(*argument) {
            Node::Pack(types) => types,
            _ => std::slice::from_ref(argument),
        });
        spliced.take(LONGEST).copied().collect()
    }

    pub fn is_parameter_declaration(&self) -> bool {
        matches!(self.rest, [b'T', b'y' | b'k' | b'n' | b't' | b'p', ..])
    }

    pub fn parameter_declaration(&mut self) -> Option<()> {
        self.nested(|parser| match parser.take(2)? {
            b"Ty" => Some(()),
            b"Tk" => parser.name().map(drop),
            b"Tn" => parser.ty().map(drop),
            b"Tt" => parser.until_end(Self::parameter_declaration),
            b"Tp" => parser.parameter_declaration(),
            _ => None,
        })
    }
}
