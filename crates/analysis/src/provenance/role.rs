//! What an instruction does with each of its operands: the one definition of how values flow.

use pointee_ir::attribute::{Captured, Captures};
use pointee_ir::{
    AttachmentKind, Body, Call, CastOp, ConstKind, Flags, Global, IntPredicate, Op, Param, Type, Value, Word,
};

use super::callee::{Licence, Target, Traits, direct_callee};
use super::cells::Cell;
use super::library::Routine;
use super::program::{Program, Site};
use super::scan::Place;

/// The use of one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// Nothing comes of it.
    Inert,
    /// Memory is accessed through it, or it says how much.
    Access {
        volatile: bool,
    },
    /// It becomes the result, or a part of the result.
    Copied,
    /// The result is computed from it.
    Derived,
    /// It is compared, or picks the result or the next block.
    Tested,
    ToInteger(CastOp),
    ToPointer,
    Stored(Cell),
    /// It becomes a parameter of a body in sight.
    Passed(Global, Param),
    Returned,
    /// It goes out of sight, to memory or to code.
    Released(Licence),
}

impl Program<'_> {
    /// What the instruction at `site`, in `body`, does with an operand.
    #[inline]
    pub(super) fn role_in(&self, body: &Body, site: Site, position: usize) -> Role {
        let data = &body[site.inst];
        let access = Role::Access { volatile: data.flags.contains(Flags::VOLATILE) };
        match (data.op, position) {
            (Op::Debug(_), _) => Role::Inert,
            (Op::Load(_), _) | (Op::Store(_), 1) | (Op::CmpXchg { .. } | Op::AtomicRmw(..) | Op::VaArg, 0) => access,
            (Op::Store(_), _) => self.cell(site).map_or_else(|| self.stored_out_of_sight(body, site), Role::Stored),
            (Op::Call(_) | Op::Invoke(_) | Op::CallBr(_), _) => {
                body.call(site.inst).map_or(Role::Inert, |call| self.role_in_call(site.function, call, position))
            }
            (Op::Ret, _) => Role::Returned,
            (Op::Cast(op @ (CastOp::PtrToInt | CastOp::PtrToAddr)), _) => Role::ToInteger(op),
            (Op::Cast(CastOp::IntToPtr), _) => Role::ToPointer,
            (Op::Gep { .. }, 1..) if self.module.is_zero(body.operands(site.inst)[0]) => Role::ToPointer,
            (Op::Cast(CastOp::Trunc), _) if data.ty == Type::I1 => Role::Tested,
            (Op::ICmp(_) | Op::FCmp(_) | Op::Br | Op::Switch | Op::IndirectBr | Op::Alloca { .. }, _) => Role::Tested,
            (Op::Select, 0) | (Op::ExtractElement, 1) | (Op::InsertElement, 2) => Role::Tested,
            (Op::Phi | Op::Select | Op::Freeze | Op::Cast(CastOp::BitCast), _) => Role::Copied,
            (Op::ExtractElement | Op::InsertElement | Op::ShuffleVector, _) => Role::Copied,
            (Op::ExtractValue | Op::InsertValue, _) => Role::Copied,
            (Op::Gep { .. } | Op::Binary(_) | Op::FNeg | Op::Cast(_), _) => Role::Derived,
            _ => Role::Released(Licence::ANYTHING),
        }
    }

    pub(super) fn role(&self, site: Site, position: usize) -> Role {
        self.role_in(self.body(site.function), site, position)
    }

    /// What a call runs. Any other instruction has no target.
    #[inline]
    pub(super) fn target(&self, site: Site) -> Option<Target> {
        let call = self.body(site.function).call(site.inst)?;
        Some(self.callees.target(self.module, site.function, call))
    }

    fn role_in_call(&self, caller: Global, call: Call<'_>, position: usize) -> Role {
        let module = self.module;
        let Some(argument) = position.checked_sub(1) else { return Role::Access { volatile: false } };
        let target = self.callees.target(module, caller, call);
        if target == Target::Library(Routine::Hint) {
            return Role::Inert;
        }
        let Some(&value) = call.arguments.get(argument) else { return Role::Released(Licence::ANYTHING) };
        let promises = self.callees.promises(module, call);
        let is_fixed = || module.types.signature(call.site.signature).is_some_and(|ty| argument < ty.params.len());
        match target {
            _ if promises.param(argument).contains(Traits::BY_VALUE) => Role::Access { volatile: false },
            Target::Body(callee) if is_fixed() => Role::Passed(callee, Param::at(argument)),
            Target::Library(Routine::Pure) => Role::Derived,
            Target::Library(Routine::Fill) if argument == 1 => Role::Released(Licence::ANYTHING),
            Target::Library(Routine::Copy | Routine::Fill) => {
                Role::Access { volatile: call.arguments.last().is_some_and(|&flag| !module.is_zero(flag)) }
            }
            Target::Library(Routine::Borrows { returns_first })
                if (is_fixed() || self.prints_no_address(call))
                    && module.types.is_pointer(self.type_of(caller, value)) =>
            {
                let returned = if returns_first && argument == 0 { Captured::all() } else { Captured::empty() };
                let captures = Captures { returned, ..Captures::default() };
                Role::Released(Licence { captures, ..Licence::BORROW })
            }
            _ => Role::Released(promises.licence(argument)),
        }
    }

    /// Whether a call of `printf` or its kin has a constant format without `%p`.
    fn prints_no_address(&self, call: Call<'_>) -> bool {
        let module = self.module;
        let format = || {
            let position = module.types.signature(call.site.signature)?.params.len().checked_sub(1)?;
            let place = Place::of_constant(module, call.arguments[position]).filter(|place| place.offset == Some(0))?;
            let global = Some(&module[place.object.as_global()?]).filter(|global| global.linkage.is_local())?;
            match &module.constants.get(global.variable().filter(|variable| variable.constant)?.initializer?)?.kind {
                ConstKind::Data(text) => Some(text),
                _ => None,
            }
        };
        let is_address = |after: &[u8]| after.iter().find(|byte| b"diouxXeEfFgGaAcspn".contains(byte)) == Some(&b'p');
        format().is_some_and(|text| !text.split(|&byte| byte == b'%').skip(1).any(is_address))
    }

    /// A store to memory that is not private gives away all of a value, unless `!captures` says less.
    fn stored_out_of_sight(&self, body: &Body, store: Site) -> Role {
        let metadata = &self.module.metadata;
        let component = |word: &Word| {
            let name = word.reference().and_then(|md| metadata.string(md));
            name.and_then(|name| Captured::from_keyword(name)).unwrap_or(Captured::all())
        };
        let stated = body.attachment(store.inst, AttachmentKind::CAPTURES).and_then(|node| metadata.node(node));
        let other = stated.map_or(Captured::all(), |node| node.words().iter().map(component).collect());
        Role::Released(Licence { captures: Captures { other, ..Captures::default() }, may_free: false })
    }

    /// The values that take over an operand that is copied, derived, stored, passed or returned.
    pub(super) fn heirs(&self, site: Site, role: Role) -> impl Iterator<Item = (Global, Value)> {
        let (one, many) = match role {
            Role::Stored(cell) => (None, self.cells.loads(cell)),
            Role::Returned => (None, self.callers(site.function)),
            Role::Passed(callee, param) => (Some((callee, param.into())), &[][..]),
            _ => (Some((site.function, site.inst.into())), &[][..]),
        };
        one.into_iter().chain(many.iter().map(|site| (site.function, site.inst.into())))
    }

    /// For `pointer == null` or `pointer != null`: the pointer, and the result when it is null.
    pub(super) fn null_test(&self, site: Site) -> Option<(Value, bool)> {
        let Op::ICmp(predicate @ (IntPredicate::Eq | IntPredicate::Ne)) = self.op(site) else { return None };
        let &[left, right] = self.operands(site) else { return None };
        let tested = [(left, right), (right, left)].into_iter().find(|&(_, other)| self.module.is_zero(other));
        tested.map(|(pointer, _)| (pointer, predicate == IntPredicate::Eq))
    }

    /// The function that an instruction calls by name.
    pub(super) fn callee(&self, site: Site) -> Option<Global> {
        direct_callee(self.module, self.body(site.function).call(site.inst)?)
    }
}
