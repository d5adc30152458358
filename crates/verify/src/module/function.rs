//! A function's signature, attributes and calling convention.
#![allow(non_upper_case_globals, reason = "conventions are spelled as in the text format")]

use pointee_ir::convention::*;
use pointee_ir::{AttrKind, AttrList, Feature, Function, Global, Intrinsic, Signature, Type, UnnamedAddr};

use crate::attributes::Bearer;
use crate::checker::Checker;
use crate::fault::Check;
use crate::rule::Rule;

impl Checker<'_> {
    pub(super) fn function(&self, global: Global, function: &Function) -> Check {
        let (data, attrs) = (&self.module[global], &self.module.attrs);
        let signature = need!(self.types.signature(data.content), "{} is no function type", self.spell(data.content));
        let is_intrinsic = data.is_reserved();
        forbid!(is_intrinsic && function.defined, "names that start with `llvm.` cannot be defined");
        forbid!(!function.defined && function.personality.is_some(), "a declaration cannot have a personality");
        forbid!(function.defined && self.module.body(global).is_none(), "the function has lost its body");
        if !is_intrinsic {
            for &ty in signature.params.iter().chain([&signature.result]) {
                let is_special = ty == Type::METADATA
                    || self.is_token_like(ty)
                    || self.rules.has(Rule::AmxOnlyInIntrinsics) && self.is_amx(ty);
                forbid!(is_special, "only intrinsics can take or return {}", self.spell(ty));
            }
        }
        self.convention(function, signature)?;
        // LLVM gives the intrinsics that it knows their own attributes, whatever the declaration says.
        if function.attrs == AttrList::EMPTY || self.callees[global.index()].is_known {
            return Ok(());
        }
        let bearer = if is_intrinsic { Bearer::Intrinsic } else { Bearer::Ordinary };
        self.attributes(function.attrs, signature, &signature.params, bearer)?;
        let list = &attrs[function.attrs];
        let any_param = |kind| list.params.iter().any(|&set| attrs.has(set, kind));
        forbid!(
            signature.result != Type::VOID && any_param(AttrKind::StructRet),
            "a function with `sret` returns void"
        );
        forbid!(is_intrinsic && any_param(AttrKind::ElementType), "`elementtype` is only for calls");
        forbid!(attrs.has(list.function, AttrKind::Builtin), "`builtin` is only for calls");
        let has_address = data.unnamed_addr != Some(UnnamedAddr::Global);
        forbid!(has_address && attrs.has(list.function, AttrKind::JumpTable), "`jumptable` needs `unnamed_addr`");
        let is_for_calls =
            self.rules.has(Rule::UndefinedZt0OnCalls) && attrs.string(list.function, "aarch64_zt0_undef").is_some();
        forbid!(is_for_calls, "\"aarch64_zt0_undef\" is only for calls");
        Ok(())
    }

    fn convention(&self, function: &Function, signature: &Signature) -> Check {
        let (attrs, number) = (&self.module.attrs, u64::from(function.convention.0));
        if number == ccc {
            return Ok(());
        }
        let (list, name) = (&attrs[function.attrs], KEYWORDS.by_value(number).map_or("", |row| row.keyword));
        let any_param = |kind| list.params.iter().any(|&set| attrs.has(set, kind));
        let is_kernel = matches!(number, amdgpu_kernel | spir_kernel | amdgpu_cs_chain | amdgpu_cs_chain_preserve);
        let is_entry = is_kernel || matches!(number, amdgpu_vs | amdgpu_hs | amdgpu_gs | amdgpu_ps | amdgpu_cs);
        let is_fixed =
            matches!(number, fastcc | coldcc | intel_ocl_bicc | ptx_kernel | ptx_device | amdgpu_gfx_whole_wave);
        forbid!(is_kernel && signature.result != Type::VOID, "a `{name}` function must return void");
        forbid!(is_entry && any_param(AttrKind::StructRet), "a `{name}` function cannot have `sret`");
        forbid!((is_entry || is_fixed) && signature.variadic, "a `{name}` function cannot be variadic");
        if is_entry && number != spir_kernel && self.rules.has(Rule::NoStackArgumentsForKernels) {
            let stack = Some(self.module.data_layout().alloca_space);
            let mut params = list.params.iter().zip(&signature.params);
            let on_stack = [AttrKind::ByVal, AttrKind::Preallocated, AttrKind::InAlloca].into_iter().any(any_param)
                || params.any(|(&set, &ty)| attrs.has(set, AttrKind::ByRef) && self.types.address_space(ty) == stack);
            forbid!(on_stack, "a `{name}` function cannot take a parameter on the stack");
        }
        if number == x86_intrcc && self.origin.has(Feature::InterruptFramesByVal) && !signature.params.is_empty() {
            ensure!(attrs.has(list.param(0), AttrKind::ByVal), "the first parameter of `{name}` must be `byval`");
        }
        if number == amdgpu_gfx_whole_wave && self.rules.has(Rule::WholeWaveFunctions) {
            let fits = signature.params.first() == Some(&Type::I1) && !attrs.has(list.param(0), AttrKind::InReg);
            ensure!(fits, "the first parameter of `{name}` must be an `i1` that is not `inreg`");
        }
        Ok(())
    }

    /// Fails for the convention of a function that only hardware or an intrinsic can enter.
    #[inline]
    pub fn callable(&self, convention: Convention) -> Check {
        let number = convention.0.into();
        let is_entry =
            matches!(number, amdgpu_cs_chain | amdgpu_cs_chain_preserve | amdgpu_gfx_whole_wave | spir_kernel)
                || matches!(number, amdgpu_vs..=amdgpu_kernel | amdgpu_hs | amdgpu_ls | amdgpu_es);
        forbid!(
            is_entry && self.rules.has(Rule::NoCallsOfKernels),
            "a function with this calling convention cannot be called"
        );
        Ok(())
    }

    pub(super) fn deoptimizers(&self) -> Check {
        let mut conventions = (self.module.globals())
            .filter(|(_, data)| data.intrinsic() == Some(Intrinsic::ExperimentalDeoptimize))
            .filter_map(|(_, data)| Some(data.function()?.convention));
        let first = conventions.next();
        ensure!(
            conventions.all(|other| Some(other) == first),
            "every `llvm.experimental.deoptimize` needs one convention"
        );
        Ok(())
    }
}
