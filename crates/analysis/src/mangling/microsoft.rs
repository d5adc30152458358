//! The grammar of Microsoft's C++ ABI, whose symbols spell results and the types of variables as well.

use smallvec::SmallVec;

use super::{Names, Node, NodeId, Receiver, Symbol, deeper};

/// What a symbol stands for.
pub enum Entity {
    Function(Symbol),
    Variable(NodeId),
    /// A vtable, a type descriptor or another of the compiler's own.
    Other,
}

/// A qualified name.
#[derive(Clone, Copy)]
pub struct Name {
    pub scope: Option<NodeId>,
    pub last: Last,
}

/// The part of a name after the last `::`.
#[derive(Clone, Copy)]
pub enum Last {
    Plain(NodeId),
    Constructor,
    Destructor,
}

/// A digit stands for one of the first ten names, or parameter types, since the innermost template began.
#[derive(Default)]
struct BackReferences {
    names: SmallVec<NodeId, 10>,
    params: SmallVec<NodeId, 10>,
}

pub struct Parser<'a, 'm> {
    names: &'a mut Names<'m>,
    rest: &'m [u8],
    earlier: BackReferences,
    depth: u32,
}

#[rustfmt::skip]
const BUILTINS: &[(&str, &str)] = &[
    ("X", "void"), ("D", "char"), ("C", "signed char"), ("E", "unsigned char"), ("F", "short"),
    ("G", "unsigned short"), ("H", "int"), ("I", "unsigned int"), ("J", "long"), ("K", "unsigned long"),
    ("M", "float"), ("N", "double"), ("O", "long double"), ("_J", "long long"), ("_K", "unsigned long long"),
    ("_L", "__int128"), ("_M", "unsigned __int128"), ("_N", "bool"), ("_Q", "char8_t"), ("_S", "char16_t"),
    ("_U", "char32_t"), ("_W", "wchar_t"), ("_P", "auto"), ("_T", "decltype(auto)"), ("$$T", "decltype(nullptr)"),
];

#[rustfmt::skip]
const SPECIAL_NAMES: &[(&str, &str)] = &[
    ("2", "operator new"), ("3", "operator delete"), ("4", "operator="), ("5", "operator>>"), ("6", "operator<<"),
    ("7", "operator!"), ("8", "operator=="), ("9", "operator!="), ("A", "operator[]"), ("B", "operator cast"),
    ("C", "operator->"), ("D", "operator*"), ("E", "operator++"), ("F", "operator--"), ("G", "operator-"),
    ("H", "operator+"), ("I", "operator&"), ("J", "operator->*"), ("K", "operator/"), ("L", "operator%"),
    ("M", "operator<"), ("N", "operator<="), ("O", "operator>"), ("P", "operator>="), ("Q", "operator,"),
    ("R", "operator()"), ("S", "operator~"), ("T", "operator^"), ("U", "operator|"), ("V", "operator&&"),
    ("W", "operator||"), ("X", "operator*="), ("Y", "operator+="), ("Z", "operator-="), ("_0", "operator/="),
    ("_1", "operator%="), ("_2", "operator>>="), ("_3", "operator<<="), ("_4", "operator&="), ("_5", "operator|="),
    ("_6", "operator^="), ("_U", "operator new[]"), ("_V", "operator delete[]"), ("__L", "operator co_await"),
    ("__M", "operator<=>"), ("_7", "`vftable'"), ("_8", "`vbtable'"), ("_D", "`vbase destructor'"),
    ("_E", "`vector deleting destructor'"), ("_F", "`default constructor closure'"),
    ("_G", "`scalar deleting destructor'"), ("_O", "`copy constructor closure'"),
];

/// Names.
impl<'a, 'm> Parser<'a, 'm> {
    pub fn new(names: &'a mut Names<'m>, symbol: &'m [u8]) -> Self {
        Self { names, rest: symbol, earlier: BackReferences::default(), depth: 0 }
    }

    /// The name that a symbol starts with, such as `?area@Shape@geo@@`.
    pub fn name(&mut self) -> Option<Name> {
        self.expect("?")?;
        // Unlike a class, a function that is a template is not remembered.
        let last = if self.eat("?$") { self.instance()? } else { self.special_or_simple()? };
        Some(Name { last, scope: self.scope()? })
    }

    /// What follows the name.
    pub fn entity(&mut self, name: Name) -> Option<Entity> {
        // `extern "C"`
        self.eat("$$J0");
        let (receiver, adjustments) = match self.byte()? {
            b'0'..=b'4' => return self.variable(),
            b'6'..=b'9' => return Some(Entity::Other),
            b'Y' | b'Z' => (Receiver::None, 0),
            // Eight letters for each access: two each for plain, static and virtual methods, and for thunks.
            letter @ b'A'..=b'X' => match (letter - b'A') % 8 / 2 {
                1 => (Receiver::None, 0),
                3 => (Receiver::Certain, 1),
                _ => (Receiver::Certain, 0),
            },
            b'$' => {
                let adjustments = if self.eat("R") { 4 } else { 2 };
                self.byte()?;
                (Receiver::Certain, adjustments)
            }
            _ => return None,
        };
        for _ in 0..adjustments {
            self.number()?;
        }
        let (result, params) = self.signature(receiver == Receiver::Certain)?;
        Some(Entity::Function(Symbol { scope: name.scope, receiver, result, params: Some(params) }))
    }

    fn variable(&mut self) -> Option<Entity> {
        let ty = self.ty()?;
        self.pointer_modifiers();
        if matches!(self.byte()?, b'Q'..=b'T') {
            self.class()?;
        }
        Some(Entity::Variable(ty))
    }

    fn nested_symbol(&mut self) -> Option<()> {
        let name = self.nested(Self::name)?;
        self.nested(|parser| parser.entity(name)).map(drop)
    }

    fn special_or_simple(&mut self) -> Option<Last> {
        if !self.eat("?") {
            return self.simple().map(Last::Plain);
        } else if self.eat("0") {
            return Some(Last::Constructor);
        } else if self.eat("1") {
            return Some(Last::Destructor);
        }
        let &(_, text) = SPECIAL_NAMES.iter().find(|(code, _)| self.eat(code))?;
        Some(Last::Plain(self.unscoped(text.as_bytes())))
    }

    /// An identifier, or a digit that stands for an earlier name.
    fn simple(&mut self) -> Option<NodeId> {
        if let Some(digit) = self.digit() {
            return self.earlier.names.get(digit).copied();
        }
        let text = self.until_at()?;
        let name = self.unscoped(text);
        Some(self.remember(name))
    }

    fn unscoped(&mut self, text: &'m [u8]) -> NodeId {
        self.names.intern(Node::Name { scope: None, text, anonymous: false })
    }

    fn remember(&mut self, name: NodeId) -> NodeId {
        if self.earlier.names.len() < 10 && !self.earlier.names.contains(&name) {
            self.earlier.names.push(name);
        }
        name
    }

    /// A template with its arguments, after `?$`.
    fn instance(&mut self) -> Option<Last> {
        let outer = std::mem::take(&mut self.earlier);
        let template = self.special_or_simple()?;
        let mut arguments = Vec::new();
        while !self.eat("@") {
            if !["$S", "$$V", "$$$V", "$$Z"].iter().any(|empty_pack| self.eat(empty_pack)) {
                arguments.push(self.nested(Self::argument)?);
            }
        }
        self.earlier = outer;
        let Last::Plain(template) = template else { return Some(template) };
        Some(Last::Plain(self.names.intern(Node::Instance { template, arguments: arguments.into() })))
    }

    fn argument(&mut self) -> Option<NodeId> {
        if self.eat("$$Y") {
            return self.class();
        } else if self.eat("$$B") || self.rest.starts_with(b"$$") || !self.eat("$") {
            return self.ty();
        }
        // `template <auto>` states the value's type first.
        if self.eat("M") {
            self.ty()?;
        }
        let start = self.rest;
        let (has_symbol, numbers) = match self.byte()? {
            b'0' => return self.number().map(|value| self.names.intern(Node::Number(value))),
            b'1' | b'E' => (true, 0),
            letter @ b'H'..=b'J' => (self.rest.starts_with(b"?"), letter - b'G'),
            b'F' => (false, 2),
            b'G' => (false, 3),
            _ => return None,
        };
        if has_symbol {
            self.nested_symbol()?;
        }
        for _ in 0..numbers {
            self.number()?;
        }
        Some(self.local_since(start))
    }

    /// The scopes around a name, from the innermost out, up to an `@`.
    fn scope(&mut self) -> Option<Option<NodeId>> {
        let mut parts = SmallVec::<NodeId, 4>::new();
        while !self.eat("@") {
            parts.push(self.scope_part()?);
        }
        Some(parts.into_iter().rfold(None, |scope, part| Some(self.names.within(scope, part))))
    }

    fn scope_part(&mut self) -> Option<NodeId> {
        let start = self.rest;
        if self.eat("?$") {
            let Last::Plain(instance) = self.instance()? else { return None };
            Some(self.remember(instance))
        } else if self.eat("?A0x") {
            self.until_at()?;
            let namespace = self.unscoped(b"(anonymous namespace)");
            Some(self.remember(namespace))
        } else if self.eat("?") {
            // The number of a block, and the function that it is in.
            self.number()?;
            self.expect("?")?;
            self.nested_symbol()?;
            Some(self.local_since(start))
        } else {
            self.simple()
        }
    }

    fn local_since(&mut self, start: &'m [u8]) -> NodeId {
        self.names.intern(Node::Local(&start[..start.len() - self.rest.len()]))
    }

    /// The qualified name of a type, such as `Shape@geo@@`.
    pub fn class(&mut self) -> Option<NodeId> {
        let last = self.scope_part()?;
        let scope = self.scope()?;
        Some(self.names.within(scope, last))
    }
}

/// Types.
impl Parser<'_, '_> {
    fn ty(&mut self) -> Option<NodeId> {
        if let Some(&(_, name)) = BUILTINS.iter().find(|(code, _)| self.eat(code)) {
            return Some(self.names.intern(Node::Builtin(name)));
        }
        let node = if self.eat("$$Q") || self.eat("$$R") {
            Node::Reference(self.pointee()??)
        } else if self.eat("$$A6") {
            return self.function(false);
        } else if self.eat("$$A8@@") {
            return self.function(true);
        } else if self.eat("$$C") {
            return self.qualified();
        } else {
            match self.byte()? {
                b'T' | b'U' | b'V' => return self.nested(Self::class),
                b'A' | b'B' => Node::Reference(self.pointee()??),
                b'P'..=b'S' => self.pointee()?.map_or(Node::Unknown, Node::Pointer),
                b'Y' => return self.array(),
                // Every enum is mangled as an `int`, whatever its size.
                b'W' => {
                    self.byte()?;
                    Node::Enum(self.nested(Self::class)?)
                }
                // `<auto>`, or another name that only the compiler resolves.
                b'?' => {
                    self.simple()?;
                    self.expect("@")?;
                    Node::Unknown
                }
                _ => return None,
            }
        };
        Some(self.names.intern(node))
    }

    /// What follows the letter of a pointer or a reference. A pointer to a member points to no memory.
    fn pointee(&mut self) -> Option<Option<NodeId>> {
        if self.eat("6") {
            return self.function(false).map(Some);
        } else if self.eat("8") {
            self.nested(Self::class)?;
            return self.function(true).and(Some(None));
        }
        self.pointer_modifiers();
        if !matches!(self.rest.first()?, b'Q'..=b'T') {
            return self.qualified().map(Some);
        }
        self.byte()?;
        self.nested(Self::class)?;
        self.nested(Self::ty).and(Some(None))
    }

    /// `__ptr64`, `__restrict` and `__unaligned`.
    fn pointer_modifiers(&mut self) {
        for modifier in ["E", "I", "F"] {
            self.eat(modifier);
        }
    }

    fn qualified(&mut self) -> Option<NodeId> {
        let is_const = matches!(self.byte()?, b'B' | b'D');
        let ty = self.nested(Self::ty)?;
        Some(if is_const { self.names.intern(Node::Const(ty)) } else { ty })
    }

    fn array(&mut self) -> Option<NodeId> {
        let lengths: Vec<_> = (0..self.number()?).map(|_| self.number()).collect::<Option<_>>()?;
        let element = self.nested(Self::ty)?;
        Some(lengths.into_iter().rfold(element, |inner, length| self.names.intern(Node::Array(inner, length as u64))))
    }

    fn function(&mut self, has_this: bool) -> Option<NodeId> {
        let (result, params) = self.nested(|parser| parser.signature(has_this))?;
        Some(self.names.intern(Node::Function { result: result?, params }))
    }

    /// The result, which a constructor lacks, and the parameters.
    fn signature(&mut self, has_this: bool) -> Option<(Option<NodeId>, Box<[NodeId]>)> {
        if has_this {
            self.pointer_modifiers();
            let _is_reference = self.eat("G") || self.eat("H");
            let _qualifiers = self.byte()?;
        }
        let _convention = self.byte()?;
        let result = match () {
            () if self.eat("@") => None,
            () if self.eat("?") => Some(self.qualified()?),
            () => Some(self.ty()?),
        };
        let params = if self.eat("X") { Box::default() } else { self.params()? };
        (self.eat("Z") || self.eat("_E")).then_some((result, params))
    }

    fn params(&mut self) -> Option<Box<[NodeId]>> {
        let mut params = Vec::new();
        while !self.eat("@") {
            if self.eat("Z") {
                params.push(self.names.intern(Node::Builtin("...")));
                break;
            } else if let Some(digit) = self.digit() {
                params.push(*self.earlier.params.get(digit)?);
                continue;
            }
            let before = self.rest.len();
            let ty = self.ty()?;
            // A digit would be no shorter than one letter.
            if before - self.rest.len() > 1 && self.earlier.params.len() < 10 {
                self.earlier.params.push(ty);
            }
            params.push(ty);
        }
        Some(params.into())
    }
}

/// Tokens.
impl<'m> Parser<'_, 'm> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, prefix: &str) -> Option<()> {
        self.eat(prefix).then_some(())
    }

    fn byte(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn digit(&mut self) -> Option<usize> {
        let digit = char::from(*self.rest.first()?).to_digit(10)?;
        self.byte().and(Some(digit as usize))
    }

    fn until_at(&mut self) -> Option<&'m [u8]> {
        let text = self.rest.split_off(..self.rest.iter().position(|&byte| byte == b'@')?)?;
        self.byte().and(Some(text))
    }

    /// `0` is 1 and `9` is 10. Any other number has the hexadecimal digits `A` to `P`, and ends with `@`.
    fn number(&mut self) -> Option<i64> {
        let sign = if self.eat("?") { -1 } else { 1 };
        let magnitude = match self.digit() {
            Some(digit) => digit as i64 + 1,
            None => self.until_at()?.iter().try_fold(0, |number, letter| match letter {
                b'A'..=b'P' => Some(number << 4 | i64::from(letter - b'A')),
                _ => None,
            })?,
        };
        Some(magnitude.wrapping_mul(sign))
    }

    /// Runs a rule that may contain itself.
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.depth = deeper(self.depth)?;
        let parsed = rule(self);
        self.depth -= 1;
        parsed
    }
}
