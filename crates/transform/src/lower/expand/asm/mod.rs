//! Inline assembly with labels, flag outputs or operand modifiers that the target lacks.

mod statement;
mod template;

use bstr::ByteSlice;
use pointee_ir::{
    Arch, AsmDialect, Builder, ConstKind, Edit, Feature, InlineAsm, Inst, Op, Opcode, Type, Value, Vocabulary,
};

use self::statement::{Operand, Role, Statement};
use self::template::Piece;
use crate::lower::Lowering;
use crate::lower::defect::Defect;
use crate::lower::{Emitter, Site};

/// What becomes of the labels of a `callbr`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Labels {
    Stay,
    Addresses,
    /// The `callbr` becomes a call and a `switch`.
    Stubs,
}

fn labels(
    lowering: &Lowering,
    builder: &mut Builder<'_>,
    inst: Inst,
    statement: &Statement,
    asm: &InlineAsm,
) -> Labels {
    let module = builder.module;
    let is_address = |operand: &Operand| match operand.role {
        Role::Argument(value, _) => {
            module.constants.get(value).is_some_and(|constant| matches!(constant.kind, ConstKind::BlockAddress { .. }))
        }
        _ => false,
    };
    let mut targets = statement.successors.clone();
    targets.sort_by_key(|target| target.as_block());
    let is_ambiguous = targets.windows(2).any(|pair| pair[0] == pair[1]) || statement.operands.iter().any(is_address);
    // Outputs came with LLVM 11, and have been valid on every edge since 17. Where there are no stubs, it is worth
    // looking whether they are used at all.
    let loses_outputs = statement.ty != Type::VOID
        && (lowering.predates(Feature::GotoOutputs)
            || lowering.loses(Feature::GotoOutputsOnAllEdges)
                && (Syntax::of(lowering, asm).is_some()
                    || builder.body.values_mut().any(|value| *value == inst.into())));
    if lowering.predates(Opcode::CallBr.versions())
        || loses_outputs
        || (lowering.predates(Feature::IntelLabels) && asm.dialect == AsmDialect::Intel)
        || (lowering.regresses(Defect::ConfusesLabels) && is_ambiguous)
    {
        Labels::Stubs
    } else if lowering.predates(Feature::LabelConstraints)
        && statement.operands.iter().any(|operand| operand.constraint.starts_with(b"!"))
    {
        Labels::Addresses
    } else {
        Labels::Stay
    }
}

pub(super) fn lower(site: &mut Site<'_, '_>, asm: &InlineAsm) -> Edit {
    let (lowering, op) = (site.pass, site.body[site.inst].op);
    let (target, syntax) = (lowering.target, Syntax::of(lowering, asm));
    let flag_outputs =
        if syntax == Some(Syntax::AArch64) { Feature::AArch64FlagOutputs } else { Feature::X86FlagOutputs };
    let sets_flags = lowering.predates(flag_outputs) && asm.constraints.contains_str("{@cc");
    let has_modifiers =
        lowering.predates(Feature::IntelModifiers) && asm.dialect == AsmDialect::Intel && asm.text.contains_str("${");
    let is_branch = matches!(op, Op::CallBr(_));
    let inst = site.inst;
    let statement = (sets_flags || has_modifiers || is_branch).then(|| Statement::new(site, inst, asm));
    let Some(mut statement) = statement.flatten() else { return Edit::Keep };
    let labels = match (is_branch, sets_flags) {
        (false, _) => Labels::Stay,
        // The outputs are converted afterwards, which a terminator has no room for.
        (true, true) => Labels::Stubs,
        (true, false) => labels(lowering, site, inst, &statement, asm),
    };
    if labels == Labels::Stay && !sets_flags && !has_modifiers {
        return Edit::Keep;
    }
    if matches!(op, Op::Invoke(_)) || (syntax.is_none() && (sets_flags || labels == Labels::Stubs)) {
        let fault = format!("the labels or flag outputs of this inline assembly have no equivalent in {target}");
        site.refuse(fault);
        return Edit::Keep;
    }
    site.expand("asm", |e, _| {
        if let Some(syntax) = syntax.filter(|_| sets_flags) {
            syntax.read_flags(&mut statement);
        }
        match (labels, syntax) {
            (Labels::Addresses, _) => pass_addresses(e, &mut statement),
            (Labels::Stubs, Some(syntax)) => syntax.add_stubs(&mut statement),
            _ => {}
        }
        if has_modifiers {
            remove_modifiers(e, &mut statement);
        }
        statement.emit(e, inst, asm)
    })
}

/// Until LLVM 15, each label is also an argument.
fn pass_addresses(e: &Emitter<'_, '_>, statement: &mut Statement) {
    let ty = e.module.pointer_to(Type::I8, e.module.data_layout().program_space);
    for operand in &mut statement.operands {
        if let Role::Label(edge) = operand.role
            && let Some(block) = statement.successors[edge].as_block()
        {
            let address = e.module.constants.intern(ty, ConstKind::BlockAddress { function: e.function, block });
            let constraint = if e.pass.predates(Feature::ImmediateLabels) { "X" } else { "i" };
            *operand = Operand { constraint: constraint.into(), role: Role::Argument(address, Default::default()) };
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Syntax {
    Att,
    Intel,
    AArch64,
}

impl Syntax {
    /// The syntax in which instructions can be added, on the machines whose instructions are known here.
    fn of(lowering: &Lowering, asm: &InlineAsm) -> Option<Self> {
        match (lowering.triple.arch, asm.dialect) {
            (Arch::AArch64, _) => Some(Self::AArch64),
            (Arch::X86 | Arch::X86_64, AsmDialect::Att) => Some(Self::Att),
            (Arch::X86 | Arch::X86_64, AsmDialect::Intel) => Some(Self::Intel),
            _ => None,
        }
    }

    /// Turns each flag output into a register, which an instruction at the end sets.
    fn read_flags(self, statement: &mut Statement) {
        for (index, operand) in statement.operands.iter_mut().enumerate() {
            let Some((_, condition)) = operand.constraint.split_once_str("{@cc") else { continue };
            let condition = condition.strip_suffix(b"}").unwrap_or(condition).as_bstr();
            let (line, constraint, ty, modifier) = match self {
                Self::AArch64 => (["\n\tcset ".into(), format!(", {condition}")], "=r", Type::I32, Some(b'w')),
                _ => ([format!("\n\tset{condition} "), String::new()], "=q", Type::I8, None),
            };
            let [before, after] = line.map(Piece::text);
            statement.pieces.extend([before, Piece::Operand { index, modifier }, after]);
            *operand = Operand { constraint: constraint.into(), role: Role::Output(ty) };
        }
    }

    /// Points each label at a stub that only reports, in one more output, which edge to take.
    fn add_stubs(self, statement: &mut Statement) {
        let label = |edge: usize| format!("${{:private}}edge${{:uid}}_{edge}");
        let selector = statement.add_selector();
        for piece in &mut statement.pieces {
            if let Piece::Operand { index, .. } = *piece
                && let Some(&Operand { role: Role::Label(edge), .. }) = statement.operands.get(index)
            {
                *piece = Piece::text(label(edge));
            }
        }
        statement.remove_labels();
        let edges = statement.successors.len();
        for edge in 0..edges {
            let (before, modifier, after) = match self {
                Self::Att => (format!("movl $${edge}, "), None, "\n\tjmp".into()),
                Self::Intel => ("mov ".into(), None, format!(", {edge}\n\tjmp")),
                Self::AArch64 => ("mov ".into(), Some(b'w'), format!(", #{edge}\n\tb")),
            };
            statement.pieces.extend([
                Piece::text(format!("\n{}:\n\t{before}", label(edge))),
                Piece::Operand { index: selector, modifier },
                Piece::text(format!("{after} {}", label(edges))),
            ]);
        }
        statement.pieces.push(Piece::text(format!("\n{}:", label(edges))));
    }
}

/// Gives each operand the width that its modifier asks for, since old Intel syntax has no modifiers.
fn remove_modifiers(e: &Emitter<'_, '_>, statement: &mut Statement) {
    let mut widths = vec![None; statement.operands.len()];
    for piece in &mut statement.pieces {
        let Piece::Operand { index, modifier } = piece else { continue };
        let Some(operand) = statement.operands.get(*index) else { continue };
        let ty = operand.ty(e);
        let own = e.module.layout(ty).map_or(0, |layout| layout.bits as u32);
        let is_general = e.module.types.int_bits(ty).is_some() || e.module.types.is_pointer(ty);
        let width = match modifier.take() {
            None | Some(b'c' | b'P') => Some(own),
            Some(letter) if is_general => b"bwkq".find_byte(letter).map(|log2| 8 << log2),
            Some(letter) => b"xtg".find_byte(letter).filter(|log2| 128 << log2 == own.max(128)).map(|_| own),
        };
        if width.is_none() || widths[*index].is_some_and(|(earlier, _)| Some(earlier) != width) {
            e.refuse(ty, e.pass.needs("this use of operand modifiers in Intel syntax", Feature::IntelModifiers));
        }
        widths[*index] = width.map(|width| (width, own));
    }
    for index in 0..widths.len() {
        let operand = &mut statement.operands[index];
        let tied = operand.constraint.to_str().ok().and_then(|digits| *widths.get(digits.parse::<usize>().ok()?)?);
        let Some((width, _)) = tied.or(widths[index]).filter(|(width, own)| width != own) else { continue };
        match &mut operand.role {
            Role::Output(ty) => *ty = e.module.types.int(width),
            Role::Argument(value, attrs) => {
                (*value, *attrs) = (resize(e, *value, e.module.types.int(width)), Default::default())
            }
            Role::Label(_) => {}
        }
    }
}

/// An integer or a pointer as another of any width.
fn resize(e: &Emitter<'_, '_>, value: Value, ty: Type) -> Value {
    let both_integers = [e.ty(value), ty].iter().all(|&ty| e.module.types.int_bits(ty).is_some());
    if both_integers { e.resize(value, e.width(ty), false) } else { e.reinterpret(value, ty) }
}
