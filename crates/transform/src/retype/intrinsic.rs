//! The typed signatures of intrinsics, and the names that spell them.

use bstr::{BString, ByteSlice};
use foldhash::HashMap;
use pointee_ir::intrinsic::{Overloads, mangle};
use pointee_ir::{Global, GlobalData, Inst, Intrinsic, Module, Signature, Type, TypeKind, Types, Version};

use super::constant::pointer_like;
use super::twins::Twins;

/// What the pointers of a target's intrinsic point to.
#[derive(Clone, Copy)]
enum Pointee {
    /// The type that it loads or stores.
    Data,
    /// The element of that.
    Lane,
    Fixed(Type),
    Mmx,
}

/// The target intrinsics whose pointers are no `i8*`, by the start of their name after `llvm.`. The first row counts.
const TARGET_POINTEES: &[(&[&str], Pointee)] = &[
    (&["aarch64.neon.ld1x", "aarch64.neon.st1x", "arm.neon.vld1x", "arm.neon.vst1x"], Pointee::Lane),
    (&["aarch64.sve.ld", "aarch64.sve.st"], Pointee::Lane),
    (&["amdgcn.ds.ordered.", "nvvm.atomic.load.inc.32", "nvvm.atomic.load.dec.32"], Pointee::Fixed(Type::I32)),
    (&["amdgcn.ds.f", "amdgcn.atomic.", "nvvm.atomic.", "nvvm.ldg.", "nvvm.ldu."], Pointee::Data),
    (&["hexagon.L2.loadw.locked", "hexagon.S2.storew.locked"], Pointee::Fixed(Type::I32)),
    (&["hexagon.L4.loadd.locked", "hexagon.S4.stored.locked", "s390.ntstg"], Pointee::Fixed(Type::I64)),
    (&["nvvm.mbarrier.", "nvvm.cp.async.mbarrier.", "nvvm.texsurf.handle"], Pointee::Fixed(Type::I64)),
    (&["riscv.vlseg", "riscv.vlsseg", "riscv.vloxseg", "riscv.vluxseg"], Pointee::Lane),
    (&["riscv.vsseg", "riscv.vssseg", "riscv.vsoxseg", "riscv.vsuxseg"], Pointee::Lane),
    (&["riscv.vl", "riscv.vse.", "riscv.vsm.", "riscv.vsse.", "riscv.vsoxei.", "riscv.vsuxei."], Pointee::Data),
    (&["wasm.memory.atomic.wait64"], Pointee::Fixed(Type::I64)),
    (&["wasm.memory.atomic."], Pointee::Fixed(Type::I32)),
    (&["x86.mmx.movnt.dq"], Pointee::Mmx),
];

/// Whether the result is the first argument or derived from it, and both may point to anything.
pub(super) fn returns_its_argument(intrinsic: Intrinsic) -> bool {
    matches!(intrinsic, Intrinsic::Ptrmask | Intrinsic::PtrAnnotation | Intrinsic::SsaCopy)
}

/// The typed signature that a version gives an opaque declaration.
pub(super) fn signature(module: &Module, twins: &Twins, declaration: &GlobalData, target: Version) -> Type {
    let (types, twin) = (&module.types, twins.of(declaration.content));
    let Some(signature) = types.signature(twin).filter(|_| twin != declaration.content) else { return twin };
    let form = declaration.intrinsic().and_then(|intrinsic| intrinsic.form(target));
    let (result, params) = match form.and_then(|form| Some((form, form.overloads(types, declaration.content)?))) {
        Some((form, overloads)) => {
            let overloads: Overloads = overloads.into_iter().map(|ty| twins.of(ty)).collect();
            let typed = |slot, ty| form.pointee(types, slot, &overloads).map_or(ty, |to| pointer_like(module, ty, to));
            let result = if let &[slot] = form.results { typed(slot, signature.result) } else { signature.result };
            (result, form.params().iter().zip(&signature.params).map(|(&slot, &ty)| typed(slot, ty)).collect())
        }
        None => {
            let Some(pointee) = target_pointee(types, declaration.name(), signature) else { return twin };
            (signature.result, signature.params.iter().map(|&ty| pointer_like(module, ty, pointee)).collect())
        }
    };
    types.intern(TypeKind::Function(Signature { result, params, ..*signature }))
}

fn target_pointee(types: &Types, name: &[u8], signature: &Signature) -> Option<Type> {
    let name = name.strip_prefix(b"llvm.")?;
    let (_, pointee) =
        TARGET_POINTEES.iter().find(|(starts, _)| starts.iter().any(|start| name.starts_with_str(start)))?;
    let data = || match types.struct_body(signature.result) {
        Some(results) => results.fields.first().copied(),
        None if signature.result == Type::VOID => signature.params.first().copied(),
        None => Some(signature.result),
    };
    match *pointee {
        Pointee::Data => data(),
        Pointee::Lane => Some(types.scalar(data()?)),
        Pointee::Fixed(ty) => Some(ty),
        Pointee::Mmx => Some(types.intern(TypeKind::X86Mmx)),
    }
}

/// The name of a declaration once it has another signature.
fn name(types: &Types, declaration: &GlobalData, signature: Type, target: Version) -> BString {
    let form = declaration.intrinsic().and_then(|intrinsic| intrinsic.form(target));
    form.and_then(|form| form.name_for(types, signature)).unwrap_or_else(|| respell(types, declaration, signature))
}

/// Without a table, a part of the name that spells a type of the old signature is taken for an overload.
fn respell(types: &Types, declaration: &GlobalData, signature: Type) -> BString {
    let spell = |ty| {
        let mut spelling = Vec::new();
        mangle(types, ty, &mut spelling);
        spelling
    };
    let mut parts: Vec<_> = declaration.name().split_str(".").map(<[u8]>::to_vec).collect();
    let mut next = 0;
    for (old, new) in types[declaration.content].parts().zip(types[signature].parts()).filter(|(old, new)| old != new) {
        let old = spell(old);
        if let Some(found) = parts[next..].iter().position(|part| *part == old) {
            parts[next + found] = spell(new);
            next += found + 1;
        }
    }
    bstr::join(".", parts).into()
}

/// A call whose attributes or arguments demand another signature than its declaration has.
pub(super) struct Variant {
    pub function: Global,
    pub call: Inst,
    pub declaration: Global,
    pub signature: Type,
}

/// The typed declarations of a module's intrinsics, by name.
pub(super) struct Declarations {
    by_name: HashMap<BString, Global>,
    pub target: Version,
}

impl Declarations {
    pub fn new(target: Version) -> Self {
        Self { by_name: HashMap::default(), target }
    }

    /// The declaration with a signature: one that is known already, or else `adopt`'s, renamed.
    pub fn find(
        &mut self,
        module: &mut Module,
        like: Global,
        signature: Type,
        adopt: fn(&mut Module, Global) -> Global,
    ) -> Global {
        let plain = name(&module.types, &module[like], signature, self.target);
        let mut name = plain.clone();
        // Structs without a name all spell alike, so LLVM numbers the declarations that differ only in those.
        for number in 0.. {
            match self.by_name.get(&name) {
                Some(&known) if module[known].content == signature => return known,
                Some(_) => name = [&plain[..], format!(".{number}").as_bytes()].concat().into(),
                None => break,
            }
        }
        let global = adopt(module, like);
        let ty = pointer_like(module, module[global].ty, signature);
        let data = &mut module[global];
        (data.ty, data.content) = (ty, signature);
        if data.name() != name {
            data.set_name(name.clone());
        }
        self.by_name.insert(name, global);
        global
    }

    pub fn redirect(&mut self, module: &mut Module, variant: Variant) {
        let copy = |module: &mut Module, like| module.add_global(module[like].clone());
        let callee = self.find(module, variant.declaration, variant.signature, copy);
        if let Some(body) = module.body_mut(variant.function) {
            body.operands_mut(variant.call)[0] = callee.into();
        }
    }
}
