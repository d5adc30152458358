//! The body of a function: its blocks, and the names of its values.

use pointee_ir::limits::MAX_ENTITIES;
use pointee_ir::{Body, Feature, Global, Inst, LocationId, Md, Param, Type, Value, ValueKind};

use super::call::Undeclared;
use super::global::Definition;
use super::lexer::{Kind, Token};
use super::outline::Sort;
use super::parser::Parser;
use super::scope::{Labels, Name, Table, checked_name, quote};
use super::{Result, fail};

/// The state of the function being parsed.
#[derive(Default)]
pub struct Locals<'a> {
    pub body: Body,
    pub variadic: bool,
    pub undeclared: Vec<Undeclared>,
    /// The last `!dbg`, which the next instruction often shares.
    pub last_location: Option<(Md, LocationId)>,
    /// A name that is not defined yet stands for a pending value, which indexes `forward`.
    names: Table<'a, Value>,
    forward: Vec<Forward>,
    next_number: u64,
}

/// A value that is used before its definition.
struct Forward {
    first_use: Token,
    ty: Type,
    definition: Option<Value>,
}

impl<'a> Parser<'a, '_> {
    /// The body of a function of type `signature`, whose text ends before `end`.
    pub fn body(&mut self, signature: Type, definition: &Definition, end: u32) -> Result<Locals<'a>> {
        let signature = self.module.types.signature(signature);
        let text = self.source.get(definition.start as usize..end as usize).unwrap_or_default();
        // Lines are a close bound on instructions, and bytes keep it sane.
        let lines = memchr::memchr_iter(b'\n', text).count().min(text.len() / 8);
        self.locals = Locals {
            body: Body::new(signature.map_or(&[], |signature| &signature.params)),
            variadic: signature.is_some_and(|signature| signature.variadic),
            names: Table::with_numbers(lines + definition.params.len()),
            ..Locals::default()
        };
        self.locals.body.reserve(lines, 2 * lines);
        if definition.params.iter().flatten().any(|name| name.kind == Kind::Local) {
            self.locals.names.reserve_names(lines);
        }
        self.name_params(&definition.params)?;
        self.seek(definition.start);
        self.expect(Kind::Brace)?;
        loop {
            self.block()?;
            if self.at(Kind::CloseBrace) || self.word() == b"uselistorder" {
                break;
            }
        }
        self.resolve_forward()?;
        self.local_use_list_orders()?;
        self.expect(Kind::CloseBrace)?;
        self.locals.body.shrink_to_fit();
        Ok(std::mem::take(&mut self.locals))
    }

    /// Checks the names in a declaration, which mean nothing.
    pub fn declared_params(&mut self, params: &[Option<Token>]) -> Result<()> {
        if params.iter().any(Option::is_some) {
            self.name_params(params)?;
            self.locals = Locals::default();
        }
        Ok(())
    }

    fn name_params(&mut self, params: &[Option<Token>]) -> Result<()> {
        for (index, &name) in params.iter().enumerate() {
            if let Some(token) = name.filter(|token| token.kind == Kind::LocalNumber) {
                self.require_feature(token, Feature::NumberedParams)?;
            }
            self.define(name, Param::at(index).into(), Type::VOID)?;
        }
        Ok(())
    }

    /// Parses the function that starts here just for its labels. `mention` is what asks for them.
    pub fn labels(&mut self, mention: Token, function: Global) -> Labels<'a> {
        let (data, Some(definition)) = self.global_definition()? else {
            return fail(mention, "expected a function that has a body");
        };
        let locals = self.body(data.content, &definition, self.scope.outline[Sort::Global][function.index()].end)?;
        Ok(Box::new(locals.names.filter_map(Value::as_block)))
    }

    fn block(&mut self) -> Result<()> {
        let label = matches!(self.token.kind, Kind::Label | Kind::LabelNumber).then(|| self.take());
        if let Some(token) = label.filter(|token| token.kind == Kind::LabelNumber) {
            self.require_feature(token, Feature::NumberedLabels)?;
        }
        let (block, first) = (self.locals.body.append_block(), self.locals.body.inst_bound());
        self.define(label, block.into(), Type::LABEL)?;
        loop {
            while self.at(Kind::Hash) {
                self.debug_record()?;
            }
            let name = matches!(self.token.kind, Kind::Local | Kind::LocalNumber).then(|| self.take());
            if name.is_some() {
                self.expect(Kind::Equals)?;
            }
            let inst = self.instruction()?;
            let data = self.locals.body[inst];
            match name {
                _ if data.ty != Type::VOID => self.define(name, inst.into(), data.ty)?,
                Some(name) => return fail(name, "this instruction has no result to name"),
                None => {}
            }
            if inst.index() >= MAX_ENTITIES {
                return fail(self.token, format!("a function can have at most {MAX_ENTITIES} instructions"));
            }
            if data.op.is_terminator() {
                self.locals.body.blocks[block] = (first..=inst.index()).map(Inst::at).collect();
                return Ok(());
            }
        }
    }

    /// Gives a value the name or number in `token`, or else the next number.
    #[inline]
    fn define(&mut self, token: Option<Token>, value: Value, ty: Type) -> Result<()> {
        let next = self.locals.next_number;
        let name = match token.map(|token| checked_name(token, self.source)).transpose()? {
            Some(Name::Text(text)) if !text.is_empty() => {
                self.locals.body.set_name(value, &text);
                Name::Text(text)
            }
            Some(Name::Number(number)) if number != next => {
                self.skip_numbers(token.unwrap_or(self.token), next, Feature::LocalNumberGaps)?;
                self.locals.next_number = number + 1;
                Name::Number(number)
            }
            _ => {
                self.locals.next_number += 1;
                Name::Number(next)
            }
        };
        match self.locals.names.insert(name, value).map(Value::kind) {
            None => Ok(()),
            Some(ValueKind::Pending(pending)) => {
                let forward = &mut self.locals.forward[pending.index()];
                forward.definition = Some(value);
                let (first_use, wanted) = (forward.first_use, forward.ty);
                if wanted == ty { Ok(()) } else { self.mismatch(first_use, ty, wanted) }
            }
            Some(_) => {
                let token = token.unwrap_or(self.token);
                fail(token, format!("{} is defined twice", quote(token.text(self.source))))
            }
        }
    }

    /// Checks a number that is not the `next`, which the versions with `gaps` take if it is greater.
    #[cold]
    pub fn skip_numbers(&self, token: Token, next: u64, gaps: Feature) -> Result<()> {
        match self.permit(token, gaps, "") {
            Ok(()) if token.number > next => Ok(()),
            Ok(()) => fail(token, format!("expected the number {next} or a higher one")),
            Err(_) => fail(token, format!("expected the number {next}")),
        }
    }

    pub fn mismatch<T>(&self, token: Token, actual: Type, wanted: Type) -> Result<T> {
        super::constant::mismatch(self.module, self.source, token.into(), actual, wanted)
    }

    /// An operand of a known type.
    #[inline]
    pub fn value(&mut self, ty: Type) -> Result<Value> {
        if matches!(self.token.kind, Kind::Local | Kind::LocalNumber) { self.local(ty) } else { self.constant(ty) }
    }

    fn local(&mut self, ty: Type) -> Result<Value> {
        let token = self.take();
        let name = self.name(token);
        let locals = &mut self.locals;
        let Some(value) = locals.names.get(&name) else {
            let value = Value::pending(locals.forward.len());
            locals.forward.push(Forward { first_use: token, ty, definition: None });
            locals.names.insert(name, value);
            return Ok(value);
        };
        let actual = match value.as_pending() {
            Some(pending) => locals.forward[pending.index()].ty,
            None => self.module.type_of(&locals.body, value),
        };
        if actual == ty { Ok(value) } else { self.mismatch(token, actual, ty) }
    }

    fn resolve_forward(&mut self) -> Result<()> {
        if let Some(missing) = self.locals.forward.iter().find(|forward| forward.definition.is_none()) {
            return self.undefined(missing.first_use);
        }
        if !self.locals.forward.is_empty() {
            for value in self.locals.body.values_mut() {
                if let Some(pending) = value.as_pending() {
                    *value = self.locals.forward[pending.index()].definition.unwrap_or(*value);
                }
            }
        }
        Ok(())
    }
}
