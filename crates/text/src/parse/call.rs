//! `call`, `invoke` and `callbr`.

use bstr::BString;
use pointee_ir::{
    AsmDialect, AttrSet, Bundle, CallSite, ConstKind, DebugRecord, Feature, Global, GlobalData, InlineAsm, Inst,
    Intrinsic, Op, Tail, Type, Value,
};
use smallvec::SmallVec;

use super::attribute::Site;
use super::instruction::Operands;
use super::lexer::{Kind, Token};
use super::parser::Parser;
use super::scope::checked_name;
use super::{Result, TOO_OLD, fail};

/// A call of an intrinsic that the module does not declare, whose callee is yet to be set.
pub struct Undeclared {
    pub inst: Inst,
    pub name: BString,
    pub token: Token,
    pub signature: Type,
}

/// A callee, whose type is known only after the arguments.
enum Callee {
    Global(Token, Global),
    Undeclared(Token),
    Asm(Box<InlineAsm>),
    /// Anything else is passed over, and parsed from this offset later.
    Later(u32),
}

impl Parser<'_, '_> {
    /// All after the opcode and its flags. Returns the type of the result.
    pub fn call(&mut self, op: &mut Op, tail: Option<Tail>, operands: &mut Operands) -> Result<Type> {
        let convention = self.convention()?;
        let mut sets: SmallVec<_, 8> = SmallVec::from([AttrSet::EMPTY, self.attributes(Site::Value)?]);
        let space = if matches!(op, Op::CallBr(_)) { 0 } else { self.code_space()? };
        let stated = self.type_or_void()?;
        let callee = self.callee()?;
        operands.push(Value::pending(0), Type::VOID);

        let arguments = self.token;
        let forwards = self.parameters(|p| {
            let ty = p.ty()?;
            sets.push(if ty == Type::METADATA { AttrSet::EMPTY } else { p.attributes(Site::Value)? });
            p.input_of_type(ty).map(|value| operands.push(value, ty))
        })?;
        if forwards != (tail == Some(Tail::MustTail) && self.locals.variadic) {
            return fail(
                self.since(arguments),
                "`...` ends the arguments of a `musttail` call in a variadic function, and no others",
            );
        }
        let signature = self.call_signature(stated, &callee, &operands.types[1..]);
        let site = CallSite::new(signature, operands.values.len() - 1);
        sets[0] = self.attributes(Site::Function)?;
        let (attrs, bundles) = (self.attribute_list(sets), self.bundles(operands)?);
        // `call i32 (...)* @printf` stated the type of the callee's address.
        let states_address =
            self.module.types.pointee(stated).is_some_and(|ty| self.module.types.signature(ty).is_some());
        operands.values[0] = match self.resolve_callee(callee, signature, space) {
            Err(error) if states_address => return fail(error.span, TOO_OLD),
            callee => callee?,
        };

        if !matches!(op, Op::Call(_)) {
            self.expect_word("to")?;
            self.target(operands)?;
        }
        match op {
            Op::Invoke(_) => self.expect_word("unwind").and_then(|()| self.target(operands))?,
            Op::CallBr(_) => self.targets(operands)?,
            _ => {}
        }
        if let Op::Call(id) | Op::Invoke(id) | Op::CallBr(id) = op {
            *id = self.locals.body.calls.push(CallSite { attrs, convention, tail, bundles, ..site });
        }
        Ok(self.module.types.signature(signature).map_or(stated, |signature| signature.result))
    }

    /// An argument, or an input of a bundle or a pad: these alone can be metadata.
    pub fn input(&mut self, operands: &mut Operands) -> Result<()> {
        let ty = self.ty()?;
        self.input_of_type(ty).map(|value| operands.push(value, ty))
    }

    #[inline]
    fn input_of_type(&mut self, ty: Type) -> Result<Value> {
        if ty == Type::METADATA { self.metadata_operand() } else { self.value(ty) }
    }

    fn callee(&mut self) -> Result<Callee> {
        let token = self.token;
        match token.kind {
            Kind::Global | Kind::GlobalNumber => {
                self.advance();
                let name = self.name(token);
                match self.scope.globals.get(&name) {
                    Some(global) => Ok(Callee::Global(token, global)),
                    None if may_be_intrinsic(name.text()) => {
                        self.require_feature(token, Feature::UndeclaredIntrinsics)?;
                        Ok(Callee::Undeclared(token))
                    }
                    None => self.undefined(token),
                }
            }
            Kind::Word if self.eat_word("asm") => self.inline_asm().map(Callee::Asm),
            _ => self.skip_callee().map(|()| Callee::Later(token.start)),
        }
    }

    fn skip_callee(&mut self) -> Result<()> {
        match self.word() {
            [] if !matches!(self.token.kind, Kind::Local | Kind::LocalNumber) => return self.unexpected("a callee"),
            [] | b"null" | b"undef" | b"poison" | b"zeroinitializer" => self.advance(),
            b"dso_local_equivalent" | b"no_cfi" => (0..2).for_each(|_| self.advance()),
            _ => {
                while self.at(Kind::Word) {
                    let has_offsets = self.word() == b"inrange";
                    self.advance();
                    if has_offsets {
                        self.skip_parentheses()?;
                    }
                }
                self.skip_parentheses()?;
            }
        }
        Ok(())
    }

    fn skip_parentheses(&mut self) -> Result<()> {
        self.expect(Kind::Paren)?;
        let mut depth = 1usize;
        while depth > 0 {
            match self.token.kind {
                Kind::Paren => depth += 1,
                Kind::CloseParen => depth -= 1,
                Kind::End | Kind::Equals => return self.unexpected("`)`"),
                _ => {}
            }
            self.advance();
        }
        Ok(())
    }

    fn inline_asm(&mut self) -> Result<Box<InlineAsm>> {
        let (side_effects, align_stack) = (self.eat_word("sideeffect"), self.eat_word("alignstack"));
        let dialect = if self.eat_word("inteldialect") { AsmDialect::Intel } else { AsmDialect::Att };
        let (unwinds, text) = (self.eat_feature("unwind", Feature::UnwindingAsm)?, self.string()?);
        self.expect(Kind::Comma)?;
        let constraints = self.string()?;
        Ok(Box::new(InlineAsm {
            signature: Type::VOID,
            text,
            constraints,
            side_effects,
            align_stack,
            dialect,
            unwinds,
        }))
    }

    /// The function type of a call that states either it or just its result.
    fn call_signature(&self, stated: Type, callee: &Callee, arguments: &[Type]) -> Type {
        let types = &self.module.types;
        if types.signature(stated).is_some() {
            return stated;
        }
        match self.declared(callee).map(|data| (data.content, types.signature(data.content))) {
            Some((own, Some(ty))) if ty.result == stated && *ty.params == *arguments && !ty.variadic => own,
            _ => types.function(stated, arguments),
        }
    }

    fn declared(&self, callee: &Callee) -> Option<&GlobalData> {
        match *callee {
            Callee::Global(_, global) if global.index() < self.module.global_bound() => Some(&self.module[global]),
            _ => None,
        }
    }

    fn resolve_callee(&mut self, callee: Callee, signature: Type, space: u32) -> Result<Value> {
        let ty = self.module.pointer_to(signature, space);
        let declared = self.declared(&callee).map(|data| (data.ty, data.intrinsic()));
        match callee {
            Callee::Global(token, global) => {
                let (actual, intrinsic) = declared.unwrap_or((ty, None));
                self.note_debug_intrinsic(token, intrinsic);
                if actual == ty { Ok(global.into()) } else { self.mismatch(token, actual, ty) }
            }
            Callee::Undeclared(token) => {
                let (inst, name) = (Inst::at(self.locals.body.inst_bound()), checked_name(token, self.source)?);
                self.note_debug_intrinsic(token, Intrinsic::from_name(name.text()));
                self.locals.undeclared.push(Undeclared { inst, name: name.text().into(), token, signature });
                Ok(self.module.undef(ty))
            }
            Callee::Asm(mut asm) => {
                asm.signature = signature;
                Ok(self.module.constants.intern(self.module.pointer_to(signature, 0), ConstKind::InlineAsm(asm)))
            }
            Callee::Later(start) => {
                let resume = (self.token, self.previous_end);
                self.seek(start);
                let value = self.value(ty)?;
                (self.token, self.previous_end) = resume;
                Ok(value)
            }
        }
    }

    fn note_debug_intrinsic(&mut self, token: Token, intrinsic: Option<Intrinsic>) {
        if let Some(record) = intrinsic.and_then(|intrinsic| intrinsic.debug_record()) {
            self.harvest.evidence.dating.note(Feature::DebugIntrinsics);
            if record != DebugRecord::Label {
                self.harvest.evidence.debug_intrinsic.get_or_insert(token);
            }
        }
    }

    fn bundles(&mut self, operands: &mut Operands) -> Result<Box<[Bundle]>> {
        let mut bundles = Vec::new();
        if self.eat(Kind::Bracket) {
            if !self.at(Kind::String) {
                return self.unexpected("the tag of a bundle");
            }
            self.list(Kind::CloseBracket, |p| {
                let (tag, before) = (p.string()?, operands.values.len());
                p.expect(Kind::Paren)?;
                p.list(Kind::CloseParen, |p| p.input(operands))?;
                bundles.push(Bundle { tag, input_count: (operands.values.len() - before) as u32 });
                Ok(())
            })?;
        }
        Ok(bundles.into())
    }
}

/// Whether a name is that of a known intrinsic, or has the form `llvm.TARGET.NAME`.
fn may_be_intrinsic(name: &[u8]) -> bool {
    Intrinsic::from_name(name).is_some() || name.strip_prefix(b"llvm.").is_some_and(|rest| rest.contains(&b'.'))
}
