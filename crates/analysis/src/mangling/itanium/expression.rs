//! The grammar of expressions. They say nothing about pointers, but the types in them count as substitutions.

use super::{Item, Parser};
use crate::mangling::Node;

impl Parser<'_, '_> {
    /// The value of a literal or a template parameter. Any other is unknown.
    pub fn expression(&mut self) -> Option<Item> {
        self.nested(|parser| match *parser.rest {
            [b'L', ..] => parser.literal(),
            [b'T', ..] => parser.template_parameter(),
            [b's', b'p', ..] => parser.take(2).and_then(|_| parser.expression()),
            _ => parser.operation().map(|()| parser.unknown()),
        })
    }

    fn literal(&mut self) -> Option<Item> {
        if self.eat(b"L_Z") || self.eat(b"LZ") {
            let outer = self.arguments.clone();
            self.encoding()?;
            self.arguments = outer;
            return self.expect(b"E").map(|()| self.unknown());
        }
        let ty = self.take(1).and_then(|_| self.ty())?;
        let digits = self.take_while(|&byte| byte != b'E');
        self.expect(b"E")?;
        Some(self.plain(Node::Literal(match (self.names.node(ty.node), digits) {
            (Node::Builtin("bool"), b"0") => b"false",
            (Node::Builtin("bool"), _) => b"true",
            _ => digits,
        })))
    }

    fn expressions(&mut self, count: usize) -> Option<()> {
        (0..count).try_for_each(|_| self.expression().map(drop))
    }

    fn operation(&mut self) -> Option<()> {
        self.eat(b"gs");
        if matches!(self.rest, [b'0'..=b'9', ..] | [b's', b'r', ..] | [b'o' | b'd', b'n', ..]) {
            return self.unresolved_name();
        }
        if self.eat(b"u") {
            return self.source_name().and_then(|_| self.argument_list()).map(drop);
        }
        match self.take(2)? {
            b"fp" if self.eat(b"T") => Some(()),
            b"fp" => self.function_parameter(),
            b"fL" if self.peek().is_ascii_digit() => {
                self.number().and_then(|_| self.expect(b"p")).and_then(|()| self.function_parameter())
            }
            b"fl" | b"fr" => self.take(2).and_then(|_| self.expressions(1)),
            b"fL" | b"fR" => self.take(2).and_then(|_| self.expressions(2)),
            b"tr" => Some(()),
            b"sP" => self.argument_list().map(drop),
            b"cl" | b"cp" | b"il" => self.until_end(Self::expression),
            b"tl" => self.ty().and_then(|_| self.until_end(Self::expression)),
            b"cv" => self
                .ty()
                .and_then(|_| if self.eat(b"_") { self.until_end(Self::expression) } else { self.expressions(1) }),
            b"nw" | b"na" => {
                while !self.eat(b"_") {
                    self.expression()?;
                }
                self.ty()?;
                _ = self.eat(b"pi") || self.eat(b"il");
                self.until_end(Self::expression)
            }
            b"dc" | b"sc" | b"cc" | b"rc" => self.ty().and_then(|_| self.expressions(1)),
            b"ti" | b"st" | b"at" => self.ty().map(drop),
            b"pp" | b"mm" => {
                self.eat(b"_");
                self.expressions(1)
            }
            b"ps" | b"ng" | b"ad" | b"de" | b"co" | b"nt" | b"dl" | b"da" | b"te" | b"sz" | b"az" | b"nx" | b"tw"
            | b"sZ" | b"aw" => self.expressions(1),
            b"qu" => self.expressions(3),
            b"rq" | b"rQ" => None,
            _ => self.expressions(2),
        }
    }

    fn function_parameter(&mut self) -> Option<()> {
        self.take_while(|byte| b"rVK".contains(byte));
        self.index(10).map(drop)
    }

    fn unresolved_name(&mut self) -> Option<()> {
        if self.eat(b"srN") {
            self.ty().and_then(|_| self.skip_arguments()).and_then(|()| self.until_end(Self::simple_name))?;
        } else if self.eat(b"sr") {
            if self.peek().is_ascii_digit() { self.until_end(Self::simple_name) } else { self.ty().map(drop) }?;
        }
        if self.eat(b"on") {
            self.take(2).and_then(|_| self.skip_arguments())
        } else if self.eat(b"dn") && !self.peek().is_ascii_digit() {
            self.ty().map(drop)
        } else {
            self.simple_name()
        }
    }

    fn simple_name(&mut self) -> Option<()> {
        self.source_name().and_then(|_| self.skip_arguments())
    }
}
