//! `freeze`. Using its operand instead would let the optimiser draw conclusions from flags such as `nsw`.

use pointee_ir::attribute::AttrListData;
use pointee_ir::{
    Arch, AsmDialect, AttrKind, Attribute, CallSite, ConstKind, Edit, InlineAsm, Module, Op, TypeKind, Value,
};

use crate::lower::defect::Defect;
use crate::lower::{Emitter, Site};

/// Larger or deeper values go through memory whole.
const MAX_MEMBERS: u64 = 64;
const MAX_DEPTH: u32 = 3;

pub(super) fn lower(site: &mut Site<'_, '_>) -> Edit {
    let (module, ty, value) = (site.module, site.body[site.inst].ty, site.body.operands(site.inst)[0]);
    // Back ends give `freeze undef` another value at each use.
    let settled = settle(module, value);
    if settled.is_some() || site.pass.regresses(Defect::IgnoresFreeze) || site.pass.lacks_op(module, Op::Freeze, ty) {
        site.expand("freeze", |e, _| settled.unwrap_or_else(|| e.conceal(value, 0)))
    } else {
        Edit::Keep
    }
}

/// A constant with zeros for what is undefined, unless it has an expression, which may be poison.
fn settle(module: &Module, value: Value) -> Option<Value> {
    let Some(constant) = module.constants.get(value) else { return value.is_constant().then_some(value) };
    match &constant.kind {
        _ if matches!(module.types[constant.ty], TypeKind::Target(_) | TypeKind::X86Mmx | TypeKind::X86Amx) => None,
        ConstKind::Undef | ConstKind::Poison => Some(module.zero(constant.ty)),
        ConstKind::Expr(_) => None,
        kind => {
            let mut kind = kind.clone();
            kind.operands_mut().iter_mut().try_for_each(|member| settle(module, *member).map(|new| *member = new))?;
            Some(module.constants.intern(constant.ty, kind))
        }
    }
}

impl Emitter<'_, '_> {
    /// The same value, of which the optimiser knows nothing.
    fn conceal(&self, value: Value, depth: u32) -> Value {
        let (module, ty) = (self.module, self.ty(value));
        let Some(layout) = module.layout(ty) else { return value };
        if let Some(count @ ..=MAX_MEMBERS) = module.types.member_count(ty).filter(|_| depth < MAX_DEPTH) {
            return self
                .assemble(ty, (0..count as u32).map(|index| self.conceal(self.member(value, index), depth + 1)));
        }
        let (bits, types) = (layout.bits as u32, &module.types);
        let is_number = types.int_bits(ty).is_some() || types.float_kind(ty).is_some();
        if !is_number {
            let constraint = self.register_class(bits).filter(|_| types.is_pointer(ty));
            return constraint.map_or_else(|| self.through_memory(value), |class| self.through_register(value, class));
        }
        // Whole words, so that no bits of a register or a byte are left undefined.
        let words = self.resize(self.reinterpret(value, types.int(bits)), bits.next_multiple_of(32), false);
        let concealed = match self.register_class(bits.next_multiple_of(32)) {
            Some(class) => self.through_register(words, class),
            None => self.through_memory(words),
        };
        self.reinterpret(self.resize(concealed, bits, false), ty)
    }

    fn register_class(&self, bits: u32) -> Option<char> {
        match (self.pass.triple.arch, bits) {
            (Arch::X86 | Arch::X86_64 | Arch::AArch64 | Arch::Nvptx | Arch::Nvptx64, 32)
            | (Arch::X86_64 | Arch::AArch64, 64) => Some('r'),
            (Arch::Nvptx | Arch::Nvptx64, 64) => Some('l'),
            _ => None,
        }
    }

    fn through_register(&self, value: Value, class: char) -> Value {
        let (module, ty) = (self.module, self.ty(value));
        let signature = module.types.function(ty, [ty]);
        let asm = InlineAsm {
            signature,
            text: "".into(),
            constraints: format!("={class},0").into(),
            side_effects: false,
            align_stack: false,
            dialect: AsmDialect::Att,
            unwinds: false,
        };
        let callee = module.constants.intern(module.pointer_to(signature, 0), ConstKind::InlineAsm(Box::new(asm)));
        let function = module.attrs.set([AttrKind::NoUnwind, AttrKind::ReadNone].map(Attribute::flag));
        let attrs = module.attrs.list(AttrListData { function, ..AttrListData::default() });
        self.build(|builder| builder.call_with(CallSite { attrs, ..CallSite::new(signature, 1) }, callee, &[value]))
    }
}
