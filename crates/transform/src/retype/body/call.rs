//! Typing `call`, `invoke` and `callbr`.

use pointee_ir::{
    AttrKind, AttrValue, Attribute, CallId, ConstKind, InlineAsm, Inst, Intrinsic, Signature, Tail, Type, TypeKind,
    Value,
};

use super::BodyTyper;
use crate::retype::constant::pointer_like;
use crate::retype::intrinsic::{self, Variant};

impl BodyTyper<'_, '_> {
    pub(super) fn call(&mut self, inst: Inst, id: CallId) -> Type {
        let (module, twins) = (self.module, &self.plan.twins);
        let intrinsic = module.called_intrinsic(self.body, inst);
        if intrinsic == Some(Intrinsic::ExperimentalGcStatepoint)
            && let Some(token) = self.statepoint(inst, id)
        {
            return token;
        }
        let (callee, site) = (self.body.operands(inst)[0], &self.body.calls[id]);
        let (attrs, argument_count) = (site.attrs, site.argument_count as usize);

        let mut typed = self.offered_signature(inst, callee, site.signature);
        // No cast may stand between these calls and the `ret` that follows them.
        if site.tail == Some(Tail::MustTail) || intrinsic == Some(Intrinsic::ExperimentalDeoptimize) {
            typed = self.with_signature(typed, |signature| signature.result = self.result);
        }
        typed = twins.conform(module, typed, attrs);
        let Some(signature) = module.types.signature(typed) else { return Type::VOID };

        for (index, &param) in signature.params.iter().enumerate() {
            self.demand(inst, index + 1, param);
        }
        for index in (signature.params.len()..argument_count).filter(|_| twins.dictates(attrs)) {
            let (set, ty) = (module.attrs[attrs].param(index), self.operand_type(inst, index + 1));
            self.demand(inst, index + 1, twins.dictated(module, set, ty, signature.result));
        }
        self.retype_callee(inst, callee, typed);
        let site = &mut self.body.calls[id];
        (site.signature, site.attrs) = (typed, twins.attrs(attrs));
        signature.result
    }

    /// A statepoint holds a call, whose arguments must fit the signature that its target points to.
    fn statepoint(&mut self, inst: Inst, id: CallId) -> Option<Type> {
        const TARGET: usize = 2;
        const FIRST_ARGUMENT: usize = 5;
        let (module, twins, attrs) = (self.module, &self.plan.twins, self.body.calls[id].attrs);
        let (callee, list) = (self.body.operands(inst)[0], &module.attrs[attrs]);
        let held = self.with_signature(twins.of(module.attrs.pointee(list.param(TARGET))?), |held| {
            for (param, index) in held.params.iter_mut().zip(FIRST_ARGUMENT..) {
                *param = twins.dictated(module, list.param(index), *param, held.result);
            }
        });
        let target = pointer_like(module, self.operand_type(inst, TARGET + 1), held);
        let signature = self.with_signature(module[callee.as_global()?].content, |own| own.params[TARGET] = target);
        self.demand(inst, TARGET + 1, target);
        let arguments = FIRST_ARGUMENT..self.body.calls[id].argument_count as usize;
        for (param, index) in module.types[held].parts().skip(1).zip(arguments) {
            self.demand(inst, index + 1, param);
        }
        self.retype_callee(inst, callee, signature);

        let mut list = module.attrs[twins.attrs(attrs)].clone();
        let pointee = Attribute::Known(AttrKind::ElementType, AttrValue::Type(held));
        *list.param_mut(TARGET) = module.attrs.with(list.param(TARGET), pointee);
        let site = &mut self.body.calls[id];
        (site.signature, site.attrs) = (signature, module.attrs.list(list));
        Some(Type::TOKEN)
    }

    /// The callee's own signature if that fits the call, and otherwise one that suits the arguments.
    fn offered_signature(&self, inst: Inst, callee: Value, opaque: Type) -> Type {
        let module = self.module;
        match callee.as_global() {
            Some(global) if module[global].intrinsic().is_some_and(intrinsic::returns_its_argument) => {
                let ty = self.operand_type(inst, 1);
                self.with_signature(module[global].content, |signature| {
                    (signature.result, signature.params[0]) = (ty, ty)
                })
            }
            Some(global) if self.plan.opaque_contents[global.index()] == opaque => module[global].content,
            _ => {
                let fitting = self.pointees(callee).into_iter().find(|&ty| self.plan.twins.fits(module, ty, opaque));
                fitting.unwrap_or_else(|| self.signature_of_arguments(inst, opaque))
            }
        }
    }

    fn signature_of_arguments(&self, inst: Inst, opaque: Type) -> Type {
        self.with_signature(opaque, |signature| {
            signature.result = self.wish(inst);
            signature.params.iter_mut().zip(1..).for_each(|(param, index)| *param = self.operand_type(inst, index));
        })
    }

    fn with_signature(&self, ty: Type, change: impl FnOnce(&mut Signature)) -> Type {
        let Some(mut signature) = self.module.types.signature(ty).cloned() else { return ty };
        change(&mut signature);
        self.module.types.intern(TypeKind::Function(signature))
    }

    /// Neither an intrinsic nor inline assembly can be cast, so they take the signature instead.
    fn retype_callee(&mut self, inst: Inst, callee: Value, signature: Type) {
        let module = self.module;
        if callee.as_global().is_some_and(|global| module[global].content == signature) {
            return;
        }
        let pointer = pointer_like(module, self.type_of(callee), signature);
        if let Some(declaration) = callee.as_global().filter(|&global| module[global].is_reserved()) {
            self.variants.push(Variant { function: self.function, call: inst, declaration, signature });
        } else if let Some(ConstKind::InlineAsm(asm)) = module.constants.get(callee).map(|constant| &constant.kind) {
            let asm = Box::new(InlineAsm { signature, ..(**asm).clone() });
            self.body.operands_mut(inst)[0] = module.constants.intern(pointer, ConstKind::InlineAsm(asm));
        } else {
            self.demand(inst, 0, pointer);
        }
    }
}
