//! Debug-info records in layouts that LLVM no longer writes, rearranged into the newest.

use std::borrow::Cow;

use pointee_ir::debug::dwarf::{
    DW_OP_LLVM_fragment, DW_OP_constu, DW_OP_deref, DW_OP_minus, DW_OP_plus, DW_OP_plus_uconst,
};
use pointee_ir::debug::flags::{DISPFlagDefinition, DISPFlagLocalToUnit, DISPFlagOptimized};
use pointee_ir::{Field, Module, NodeKind};
use smallvec::SmallVec;

use super::record::{too_short, unknown};
use crate::encoding::{decode_complemented, newest_layout};
use crate::error::Result;

/// An old record in the newest layout, and what that has no place for.
#[derive(Default)]
pub struct Modernised {
    pub record: SmallVec<u64, 24>,
    pub fields: SmallVec<(Field, u64), 2>,
    /// Bounds that were numbers, and are now constants.
    pub bounds: SmallVec<(Field, i64), 2>,
}

/// Rearranges a record, unless its layout is the newest but for missing fields at its end.
#[inline]
pub fn modernise(kind: NodeKind, record: &[u64]) -> Result<Option<Box<Modernised>>> {
    let version = record[0] >> 1;
    let is_old = match kind {
        NodeKind::Subprogram => version & 2 == 0,
        NodeKind::LocalVariable => version & 1 == 0,
        NodeKind::GlobalVariable | NodeKind::Subrange => version != newest_layout(kind),
        NodeKind::Namespace => record.len() > 3,
        NodeKind::TemplateValueParameter => record.len() == 5,
        NodeKind::ImportedEntity => record.len() == 6,
        NodeKind::Module => record.len() < 8,
        NodeKind::StringType => record.len() == 8,
        _ => false,
    };
    is_old.then(|| rearrange(kind, record, version).map(Box::new)).transpose()
}

fn rearrange(kind: NodeKind, record: &[u64], version: u64) -> Result<Modernised> {
    let mut new = Modernised { record: record.into(), ..Modernised::default() };
    match (kind, version) {
        (NodeKind::Subprogram, _) => return subprogram(record),
        (NodeKind::LocalVariable, _) => {
            if record.len() > 8 {
                new.fields.push((Field::Tag, new.record.remove(1)));
            }
            new.record.truncate(8);
        }
        (NodeKind::GlobalVariable, 0 | 1) => {
            new.record.swap(9, 10);
            new.fields.push((Field::Variable, std::mem::take(&mut new.record[10]) * u64::from(version == 0)));
        }
        (NodeKind::Subrange, 0 | 1) => {
            new.record.truncate(1 + version as usize);
            new.bounds.extend((version == 0).then_some((Field::Count, record[1] as i64)));
            new.bounds.push((Field::LowerBound, decode_complemented(record[2])));
        }
        (NodeKind::Namespace, _) => {
            let &[header, scope, file, name, line] = record else { return Err(too_short()) };
            new.record = SmallVec::from([header, scope, name]);
            new.fields = SmallVec::from([(Field::File, file), (Field::Line, line)]);
        }
        (NodeKind::TemplateValueParameter, _) => new.record.insert(4, 0),
        // A line without a file says nothing.
        (NodeKind::ImportedEntity, _) => new.record[4] = 0,
        (NodeKind::Module, _) => new.record.insert(1, 0),
        (NodeKind::StringType, _) => new.record.insert(5, 0),
        _ => return Err(unknown("debug-info layout", version)),
    }
    Ok(new)
}

/// A subprogram from before LLVM 8, whose flags are operands of their own.
fn subprogram(record: &[u64]) -> Result<Modernised> {
    let (head, rest) = record.split_at(7);
    let &[local, definition, scope_line, containing, virtuality, index, flags, optimized, ref rest @ ..] = rest else {
        return Err(too_short());
    };
    let flags_set = [(local, DISPFlagLocalToUnit), (definition, DISPFlagDefinition), (optimized, DISPFlagOptimized)];
    let own_flags =
        flags_set.iter().fold(virtuality & 3, |bits, &(is_set, flag)| bits | if is_set == 0 { 0 } else { flag });
    let mut new = Modernised { record: head.into(), ..Modernised::default() };
    new.record.extend([scope_line, containing, own_flags, index, flags]);
    // The next operand is the unit; before that it was missing, and before that the function.
    if record[0] & 2 == 0 {
        let (function, rest) = rest.split_at(usize::from(rest.len() > 3));
        new.fields.extend(function.iter().map(|&function| (Field::Function, function)));
        new.record.push(0);
        new.record.extend_from_slice_copy(rest);
    } else {
        new.record.extend_from_slice_copy(rest);
    }
    new.record.truncate(18);
    Ok(new)
}

/// The operations of an expression as they have been spelled since version 3 of its record.
pub fn modernise_expression(version: u64, numbers: &[u64]) -> Result<Cow<'_, [u64]>> {
    const BIT_PIECE: u64 = 0x9d;
    match version {
        3 => return Ok(numbers.into()),
        4.. => return Err(unknown("expression layout", version)),
        _ => {}
    }
    let mut old = numbers.to_vec();
    if let (0, [.., piece @ BIT_PIECE, _, _]) = (version, &mut old[..]) {
        *piece = DW_OP_LLVM_fragment;
    }
    // A leading dereference used to be done last.
    if version < 2 && old.first() == Some(&DW_OP_deref) {
        let fragment = old.len().checked_sub(3).filter(|&start| old[start] == DW_OP_LLVM_fragment);
        let end = fragment.unwrap_or(old.len());
        old[..end].rotate_left(1);
    }
    let (mut new, mut rest) = (Vec::new(), &old[..]);
    while let Some(&op) = rest.split_off_first() {
        let arity = usize::from([DW_OP_constu, DW_OP_plus, DW_OP_minus].contains(&op))
            + 2 * usize::from(op == DW_OP_LLVM_fragment);
        let arguments = rest.split_off(..arity.min(rest.len())).unwrap_or_default();
        new.push(if op == DW_OP_plus {
            DW_OP_plus_uconst
        } else if op == DW_OP_minus {
            DW_OP_constu
        } else {
            op
        });
        new.extend_from_slice(arguments);
        new.extend((op == DW_OP_minus).then_some(op));
    }
    Ok(new.into())
}

/// Removes the dereference that `llvm.dbg.declare` of a parameter has implied since LLVM 5.
pub fn drop_parameter_dereferences(module: &mut Module) {
    let Some(declare) = module.find("llvm.dbg.declare") else { return };
    for function in module.order.clone() {
        let Some(mut body) = module.take_body(function) else { continue };
        for inst in body.insts().collect::<Vec<_>>() {
            if let &[callee, address, _, expression] = body.operands(inst)
                && callee == declare.into()
                && address
                    .as_wrapped()
                    .is_some_and(|id| body.wrapped[id].values().iter().any(|v| v.as_param().is_some()))
                && let Some(node) = module.metadata.operand_node(expression)
                && node.kind == NodeKind::Expression
                && node.numbers().next() == Some(DW_OP_deref)
            {
                let rest: Vec<_> = node.numbers().skip(1).collect();
                body.operands_mut(inst)[3] = module.metadata.add_expression(&rest).into();
            }
        }
        module.set_body(function, body);
    }
}
