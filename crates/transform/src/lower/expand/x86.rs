//! The x86 intrinsics that plain IR or an older intrinsic can stand in for.

use pointee_ir::{Access, Align, BinaryOp, Intrinsic, Type, Value, Version};

use crate::lower::Emitter;

/// Takes the intrinsic's full name, the type of its result and its arguments.
type Expansion = fn(&Emitter<'_, '_>, &[u8], Type, &[Value]) -> Value;

pub(super) struct Row {
    /// How the names start.
    pub prefix: &'static str,
    /// The first version for which the expansion works.
    since: Version,
    pub expand: Expansion,
    /// How many arguments there are.
    arity: usize,
}

const fn row_of(prefix: &'static str, arity: usize, expand: Expansion) -> Row {
    Row { prefix, since: Version::OLDEST_WRITTEN, expand, arity }
}

static ROWS: &[Row] = &[
    row_of("llvm.x86.addcarry", 3, |e, _, ty, arguments| with_carry(e, BinaryOp::Add, ty, arguments)),
    row_of("llvm.x86.subborrow", 3, |e, _, ty, arguments| with_carry(e, BinaryOp::Sub, ty, arguments)),
    row_of("llvm.x86.sse2.pavg", 2, average),
    row_of("llvm.x86.avx2.pavg", 2, average),
    row_of("llvm.x86.avx512.pavg", 2, average),
    row_of("llvm.x86.fma.vfmaddsub", 3, alternating_fma),
    row_of("llvm.x86.rdtscp", 0, time_stamp),
    row_of("llvm.x86.avx512.vpdp", 3, dot_product),
    Row { since: Version(17), ..row_of("llvm.x86.avx2.vpdp", 3, dot_product) },
];

pub(super) fn row(name: &[u8], arity: usize, target: Version) -> Option<&'static Row> {
    ROWS.iter().find(|row| name.starts_with(row.prefix.as_bytes()) && row.arity == arity && target >= row.since)
}

fn with_carry(e: &Emitter<'_, '_>, op: BinaryOp, ty: Type, arguments: &[Value]) -> Value {
    let carry = e.resize(e.icmp(pointee_ir::IntPredicate::Ne, arguments[0], 0), e.width(e.ty(arguments[1])), false);
    let [partial, first] = e.checked(op, false, arguments[1], arguments[2]);
    let [result, second] = e.checked(op, false, partial, carry);
    e.assemble(ty, [e.resize(e.or(first, second), 8, false), result])
}

/// The mean, rounded up, without a wider type.
fn average(e: &Emitter<'_, '_>, _: &[u8], _: Type, arguments: &[Value]) -> Value {
    e.sub(e.or(arguments[0], arguments[1]), e.lshr(e.xor(arguments[0], arguments[1]), 1))
}

/// Subtracts in even lanes and adds in odd ones.
fn alternating_fma(e: &Emitter<'_, '_>, _: &[u8], ty: Type, arguments: &[Value]) -> Value {
    let (addend, count) = (arguments[2], e.member_count(ty));
    let signed = e.shuffle(e.fneg(addend), addend, (0..count).map(|lane| lane + lane % 2 * count));
    e.apply(Intrinsic::Fma, &[arguments[0], arguments[1], signed])
}

/// LLVM 7 stores the processor's number instead of returning it.
fn time_stamp(e: &Emitter<'_, '_>, name: &[u8], ty: Type, _: &[Value]) -> Value {
    let align = Align::covering(4);
    let slot = e.build(|builder| builder.stack_slot(Type::I32, align));
    let time = e.import(name, Type::I64, &[e.build(|builder| builder.pointing_to(slot, Type::I8))]);
    e.assemble(ty, [time, e.build(|builder| builder.load(Type::I32, slot, Access::aligned(align)))])
}

/// Before LLVM 22, all operands have the type of the sums.
fn dot_product(e: &Emitter<'_, '_>, name: &[u8], ty: Type, arguments: &[Value]) -> Value {
    e.import(name, ty, &arguments.iter().map(|&argument| e.reinterpret(argument, ty)).collect::<Vec<_>>())
}
