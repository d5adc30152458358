//! What an instruction does to memory.

use pointee_ir::{Body, Inst, Intrinsic, Module, Op, Type, Value};

/// What an instruction does through one address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub address: Value,
    pub reads: bool,
    pub writes: bool,
    /// In bytes, if that is constant.
    pub size: Option<u64>,
    /// The type of the value, unless it is bytes that are copied or filled.
    pub ty: Option<Type>,
}

/// The accesses of a load, a store, an atomic operation or a memory intrinsic. A copy's write comes first.
pub fn accesses(module: &Module, body: &Body, inst: Inst) -> impl Iterator<Item = Access> + use<> {
    use Intrinsic::*;
    let read = |address, size| Access { address, reads: true, writes: false, size, ty: None };
    let write = |address, size| Access { address, reads: false, writes: true, size, ty: None };
    let typed = |access: Access, ty| Access {
        size: module.layout(ty).map(|layout| layout.store_size()),
        ty: Some(ty),
        ..access
    };
    let (first, second) = match (body[inst].op, body.operands(inst), module.called_intrinsic(body, inst)) {
        (Op::Load(_), &[address], _) => (Some(typed(read(address, None), body[inst].ty)), None),
        (Op::Store(_), &[value, address], _) => (Some(typed(write(address, None), module.type_of(body, value))), None),
        (Op::AtomicRmw(..) | Op::CmpXchg { .. }, &[address, .., value], _) => {
            (Some(typed(Access { reads: true, ..write(address, None) }, module.type_of(body, value))), None)
        }
        (_, &[_, to, from, size, ..], Some(Memcpy | MemcpyInline | Memmove)) => {
            (Some(write(to, module.as_unsigned(size))), Some(read(from, module.as_unsigned(size))))
        }
        (_, &[_, to, _, size, ..], Some(Memset | MemsetInline)) => (Some(write(to, module.as_unsigned(size))), None),
        (_, &[_, address, ..], Some(MaskedLoad | MaskedGather | MaskedExpandload)) => (Some(read(address, None)), None),
        (_, &[_, _, address, ..], Some(MaskedStore | MaskedScatter | MaskedCompressstore)) => {
            (Some(write(address, None)), None)
        }
        _ => (None, None),
    };
    first.into_iter().chain(second)
}
