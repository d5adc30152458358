//! The intrinsics of targets. Their signatures are not known, but a few rules on their calls are.

use bstr::ByteSlice;
use pointee_ir::{AttrKind, Inst, Op, Type, convention};

use super::IntrinsicCall;
use crate::fault::Check;
use crate::rule::Rule;

/// Whether a name belongs to one of LLVM's targets.
pub(crate) fn is_for_target(name: &[u8]) -> bool {
    const TARGETS: &str =
        "aarch64 amdgcn arm bpf dx hexagon loongarch mips nvvm ppc r600 riscv s390 spv ve wasm x86 xcore";
    name.split_str(".").nth(1).is_some_and(|prefix| TARGETS.split(' ').any(|target| target.as_bytes() == prefix))
}

impl IntrinsicCall<'_> {
    pub(super) fn target(&self, name: &[u8]) -> Check {
        let is =
            |base: &str| name[5..].strip_prefix(base.as_bytes()).is_some_and(|rest| matches!(rest, [] | [b'.', ..]));
        let any = |bases: &[&str]| bases.iter().any(|base| is(base));
        let limits = |limits: &[u64]| limits.iter().zip(1..).try_for_each(|(&limit, index)| self.at_most(index, limit));
        if is("aarch64.prefetch") {
            limits(&[1, 3, 1, 1])?;
        } else if is("aarch64.range.prefetch") {
            limits(&[1, 1])?;
        } else if is("nvvm.setmaxnreg") {
            ensure!(self.literal(0).is_some_and(|count| count % 8 == 0), "registers are handed out in eights");
        } else if is("amdgcn.kill") && !self.call.successors.is_empty() {
            let exit = if let &[_, exit] = self.call.successors {
                exit.as_block().and_then(|exit| self.leader(exit))
            } else {
                None
            };
            ensure!(
                exit.is_some_and(|exit| self.is_dead_end(exit)),
                "this needs one indirect target, which is unreachable"
            );
            ensure!(self.call.site.bundles.is_empty(), "this cannot have bundles");
        } else if is("amdgcn.cs.chain") {
            self.chain()?;
        } else if is("amdgcn.set.inactive.chain.arg") {
            let is_chained = matches!(
                self.function.convention.0.into(),
                convention::amdgpu_cs_chain | convention::amdgpu_cs_chain_preserve
            );
            ensure!(is_chained, "this needs a function that is entered by a chain");
            let is_plain =
                self.parameter_in_register(1) == Some(false) && !self.argument_has(self.call, 1, AttrKind::InReg);
            ensure!(is_plain, "the value for inactive lanes must be a parameter that is not `inreg`");
        } else if is("amdgcn.init.exec.from.input") && self.rules.has(Rule::AmdGpuCallers) {
            ensure!(self.parameter_in_register(0) == Some(true), "the input must be an `inreg` parameter");
        } else if is("amdgcn.cooperative.atomic") {
            ensure!(
                matches!(self.types.address_space(self.given(0)), Some(0 | 1)),
                "this needs a generic or global pointer"
            );
        } else if is("amdgcn.s.prefetch.data") {
            let space = self.types.address_space(self.given(0));
            ensure!(matches!(space, Some(0 | 1 | 4 | 6 | 10..)), "only global and constant memory can be prefetched");
        } else if any(&["amdgcn.mfma.scale.f32.16x16x128.f8f6f4", "amdgcn.mfma.scale.f32.32x32x64.f8f6f4"]) {
            self.packed_matrix(0, 3, 2)?;
            self.packed_matrix(1, 4, 2)?;
        } else if name.starts_with(b"llvm.amdgcn.wmma.") && name.contains_str(".f32.16x16x128.f8f6f4") {
            self.packed_matrix(1, 0, 4)?;
            self.packed_matrix(3, 2, 4)?;
        }
        Ok(())
    }

    /// Whether an argument is an `inreg` parameter, if it is a parameter at all.
    fn parameter_in_register(&self, index: usize) -> Option<bool> {
        let (attrs, param) = (&self.module.attrs, self.call.arguments.get(index)?.as_param()?);
        Some(attrs.has(attrs[self.function.attrs].param(param.index()), AttrKind::InReg))
    }

    fn is_dead_end(&self, inst: Inst) -> bool {
        let callee = self.body.call(inst).and_then(|call| self.global_behind(call.callee));
        self.body[inst].op == Op::Unreachable || callee.is_some_and(|data| data.name() == "llvm.amdgcn.unreachable")
    }

    fn chain(&self) -> Check {
        let is_shader = self.callable(self.function.convention).is_err() || self.rules.lacks(Rule::AmdGpuCallers);
        let is_kernel = matches!(self.function.convention.0.into(), convention::amdgpu_kernel | convention::amdgpu_ps);
        ensure!(is_shader && !is_kernel, "a function with this convention cannot chain to another");
        let [scalars, vectors] = [2, 3].map(|index| self.argument_has(self.call, index, AttrKind::InReg));
        ensure!(scalars && !vectors, "the scalar arguments must be `inreg`, and the vector ones must not");
        ensure!(
            self.rules.lacks(Rule::AmdGpuCallers)
                || self.following(self.inst).next().is_some_and(|next| self.is_dead_end(next)),
            "a chain never returns"
        );
        Ok(())
    }

    /// A matrix of 8-, 6- or 4-bit floats, as its `format` argument says, takes `unit` words for each two bits.
    fn packed_matrix(&self, operand: usize, format: usize, unit: u64) -> Check {
        self.at_most(format, 4)?;
        let least = unit * (4 - self.literal(format).unwrap_or(0) / 2);
        let ty = self.given(operand);
        let words = self.types.member_count(ty).filter(|_| self.types.scalar(ty) == Type::I32);
        let fits = words.is_some_and(|words| words % unit == 0 && (least..=4 * unit).contains(&words));
        ensure!(fits, "{} cannot hold a matrix of this format", self.spell(ty));
        Ok(())
    }
}
