//! What is checked and then dropped: the order of use lists, and the ThinLTO summary.

use foldhash::{HashMap, HashSet};
use pointee_ir::{Body, Const, Feature, Module, Op, Value, ValueKind};

use super::lexer::{Kind, Token};
use super::outline::Entity;
use super::parser::Parser;
use super::scope::{Name, quote};
use super::{Result, fail};

/// How many uses LLVM may see for a value. It folds and shares constants, so a use in one may be any number.
#[derive(Clone, Copy, Default)]
struct UseCount {
    least: usize,
    most: usize,
}

#[derive(Default)]
struct UseCounts(HashMap<Value, UseCount>);

impl UseCounts {
    fn add(&mut self, value: Value, certain: bool) {
        let count = self.0.entry(value).or_default();
        count.least += usize::from(certain);
        count.most = if certain { count.most.saturating_add(1) } else { usize::MAX };
    }

    fn add_body(&mut self, body: &Body) {
        for inst in body.insts() {
            // The blocks of a phi are not operands to LLVM.
            let step = if body[inst].op == Op::Phi { 2 } else { 1 };
            body.operands(inst).iter().step_by(step).for_each(|&operand| self.add(operand, true));
        }
    }

    fn of_globals(module: &Module) -> Self {
        let mut counts = Self::default();
        module.bodies().for_each(|(_, body)| counts.add_body(body));
        module.globals().flat_map(|(_, data)| data.operands()).for_each(|operand| counts.add(operand, true));
        for kind in (0..module.constants.id_bound()).map(|index| &module.constants[Const::at(index)].kind) {
            kind.operands()
                .iter()
                .copied()
                .chain(kind.global().map(Value::from))
                .for_each(|used| counts.add(used, false));
        }
        counts
    }

    fn get(&self, value: Value) -> UseCount {
        self.0.get(&value).copied().unwrap_or_default()
    }
}

impl Parser<'_, '_> {
    /// The directives at the end of a function.
    pub fn local_use_list_orders(&mut self) -> Result<()> {
        let mut counts = None;
        while self.word() == b"uselistorder" {
            let counts = counts.get_or_insert_with(|| {
                let mut counts = UseCounts::default();
                counts.add_body(&self.locals.body);
                counts
            });
            let first = self.take();
            let value = self.ty().and_then(|ty| self.value(ty))?;
            let count = match (value.kind(), counts.get(value)) {
                (ValueKind::Inst(_) | ValueKind::Param(_) | ValueKind::Pending(_), count) => Some(count),
                (ValueKind::Block(_), count) => Some(with_block_address(count)),
                _ => None,
            };
            self.use_order(first, count)?;
        }
        Ok(())
    }

    /// The directives outside functions. `settled` is where the last global ends: uses may be added up to there.
    pub fn use_list_orders(&mut self, entities: &[Entity], settled: u32) -> Result<()> {
        let counts = if entities.is_empty() { UseCounts::default() } else { UseCounts::of_globals(self.module) };
        let mut blocks = HashMap::default();
        for &entity in entities {
            self.entity(entity, |p| {
                let first = p.take();
                if first.text(p.source) == b"uselistorder" {
                    let (value, _) = p.typed_constant()?;
                    let count = counts.get(value);
                    let least = if first.start < settled { 0 } else { count.least };
                    return p.use_order(first, value.as_global().map(|_| UseCount { least, ..count }));
                }
                p.permit(first, Feature::BlockUseOrders, "")?;
                let (name, function) = (p.token, p.global()?);
                if p.scope.outline.global_names.get(function.index()).is_some_and(|own| name.start < own.start) {
                    return fail(name, "this directive must come after its function");
                }
                p.expect(Kind::Comma)?;
                if p.at(Kind::LocalNumber) {
                    return p.unexpected("a label that is not a number");
                }
                let block = p.block_of(name, function)?;
                let counts = blocks.entry(function).or_insert_with(|| {
                    let mut counts = UseCounts::default();
                    p.module.body(function).into_iter().for_each(|body| counts.add_body(body));
                    counts
                });
                p.use_order(first, Some(with_block_address(counts.get(block.into()))))
            })?;
        }
        Ok(())
    }

    /// `, { 1, 0 }`
    fn use_order(&mut self, first: Token, uses: Option<UseCount>) -> Result<()> {
        self.expect(Kind::Comma)?;
        self.expect(Kind::Brace)?;
        let mut order = Vec::new();
        self.list(Kind::CloseBrace, |p| p.unsigned32().map(|index| order.push(index as usize)))?;
        let (span, changes) = (self.since(first), !order.is_sorted());
        order.sort_unstable();
        if !changes || !order.iter().copied().eq(0..order.len()) {
            return fail(span, "expected each number from 0 up once, and not in that order");
        }
        match uses {
            Some(UseCount { least, most }) if !(least..=most).contains(&order.len()) => {
                let count = if order.len() < least { least } else { most };
                fail(span, format!("this orders {} uses, but the value has {count}", order.len()))
            }
            _ => Ok(()),
        }
    }

    /// Checks that each `^N = …` is of a known kind, is balanced, and names only what exists.
    pub fn summaries(&mut self, entities: &[Entity]) -> Result<()> {
        let (mut defined, mut mentions) = (HashSet::default(), Vec::new());
        for &entity in entities {
            self.entity(entity, |p| {
                p.require_feature(p.token, Feature::Summaries)?;
                defined.insert(p.take().number);
                p.expect(Kind::Equals)?;
                let first = p.token;
                match p.eat_field_name().as_deref() {
                    Some(b"flags" | b"blockcount") => p.unsigned(u64::MAX).map(drop),
                    Some(kind @ (b"gv" | b"module" | b"typeid" | b"typeidCompatibleVTable")) => {
                        p.summary_fields(kind == b"gv", entity.end, &mut mentions)
                    }
                    _ => fail(first, "expected a kind of summary, such as `gv:` or `module:`"),
                }
            })?;
        }
        mentions
            .iter()
            .find(|mention| !defined.contains(&mention.number))
            .map_or(Ok(()), |&token| self.undefined(token))
    }

    fn summary_fields(&mut self, of_global: bool, end: u32, mentions: &mut Vec<Token>) -> Result<()> {
        self.expect(Kind::Paren)?;
        if of_global && self.eat_field_name().is_some_and(|name| *name == *b"name") {
            let (token, name) = (self.token, self.string()?);
            if self.scope.globals.get(&Name::Text(name.as_slice().into())).is_none() {
                return fail(token, format!("no global is called {}", quote(&name)));
            }
        }
        let mut depth = 1usize;
        while depth > 0 {
            match self.token.kind {
                _ if self.token.start >= end => return self.unexpected("`)`"),
                Kind::Paren => depth += 1,
                Kind::CloseParen => depth -= 1,
                Kind::Summary => mentions.push(self.token),
                Kind::Stray | Kind::Unclosed => return self.unexpected("a field of the summary"),
                _ => {}
            }
            self.advance();
        }
        Ok(())
    }
}

/// A `blockaddress` anywhere in the module is one more use of its block.
fn with_block_address(count: UseCount) -> UseCount {
    UseCount { most: count.most + 1, ..count }
}
