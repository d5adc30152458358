//! What debug info says about functions, globals and local variables.

use foldhash::HashMap;
use pointee_ir::debug::dwarf::*;
use pointee_ir::debug::flags::DIFlagTypePassByReference;
use pointee_ir::{DebugRecord, Field, Global, Inst, Md, Node, NodeKind, Value, Wrapped};

use super::abi::{self, Declared, Passed};
use super::debug_types::{Importer, has_flag, signature, underlying};
use crate::mangling::Receiver;
use crate::pointee::evidence::{Evidence, Link, Sign};
use crate::pointee::facts::{Fact, Reader, Seen};
use crate::pointee::solve::Solver;
use crate::pointee::table::{Table, Term};

/// The term of each type that a variable has.
#[derive(Default)]
pub struct DebugTypes(HashMap<Md, Option<Term>>);

impl DebugTypes {
    pub fn get(&self, ty: Md) -> Option<Term> {
        *self.0.get(&ty)?
    }

    /// States the types of functions and globals. `typed` are the nodes whose types the bodies will ask for.
    pub fn read<'m>(solver: &mut Solver<'m>, typedefs: &[Node<'m>], typed: &[Md]) -> Self {
        let module = solver.module;
        let mut importer = Importer::new(typedefs);
        for (global, _) in module.globals() {
            match module.debug_node(global) {
                Some(node) if node.kind == NodeKind::Subprogram => function(solver, &mut importer, global, node),
                Some(_) => variable(solver, &mut importer, global),
                None => {}
            }
        }
        for &ty in typed {
            if !importer.terms.contains_key(&ty) {
                importer.import(solver, module.metadata.node(ty));
            }
        }
        Self(importer.terms)
    }
}

fn function<'m>(solver: &mut Solver<'m>, importer: &mut Importer<'m>, function: Global, subprogram: Node<'m>) {
    let Some(ty) = subprogram.node(Field::Type) else { return };
    let module = solver.module;
    let mut passed = signature(module, ty).map(|ty| match (underlying(ty), importer.import(solver, ty)) {
        (None, _) => Passed::Nothing,
        (_, None) => Passed::Unknown,
        (Some(node), Some(term)) if has_flag(node, DIFlagTypePassByReference) => Passed::Indirect(term),
        (_, Some(term)) => Passed::Value(term),
    });
    let Some(result) = passed.next() else { return };
    let params: Vec<_> = passed.collect();
    // The optimiser says so when it removes parameters. The body's records then tell which are left.
    let is_changed = ty.number(Field::Cc) == DW_CC_nocall;
    let declared = Declared { receiver: Receiver::None, result, params: (!is_changed).then_some(params) };
    abi::apply(solver, function, &declared, Evidence::DebugInfo);
}

fn variable<'m>(solver: &mut Solver<'m>, importer: &mut Importer<'m>, global: Global) {
    let module = solver.module;
    solver.enter(global);
    for attachment in &module[global].attachments {
        let Some(pair) = module.metadata.node(attachment.node) else { continue };
        let ty = pair.node(Field::Var).and_then(|variable| variable.node(Field::Type));
        if let (Some(_), Some(term)) = (ty, importer.import(solver, ty))
            && let Some(Expression { offset: 0, indirect: false, fragment }) =
                pair.node(Field::Expr).and_then(Expression::read)
        {
            solver.describe(term, solver.table.content(global), -fragment, Link::Same);
        }
    }
}

/// A `DIExpression` that adds a constant, may then load, and may describe only a part of its variable.
#[derive(Default)]
struct Expression {
    offset: i64,
    indirect: bool,
    /// The part's offset in the variable.
    fragment: i64,
}

impl Expression {
    #[allow(non_upper_case_globals, reason = "DWARF's names")]
    fn read(node: Node) -> Option<Self> {
        let (mut expression, mut numbers) = (Self::default(), node.numbers());
        while let Some(operation) = numbers.next() {
            match operation {
                DW_OP_plus_uconst if !expression.indirect => expression.offset = numbers.next()?.try_into().ok()?,
                DW_OP_deref if !expression.indirect => expression.indirect = true,
                DW_OP_LLVM_fragment => {
                    expression.fragment = (numbers.next().filter(|_| numbers.next().is_some())? / 8) as i64
                }
                DW_OP_stack_value => {}
                _ => return None,
            }
        }
        Some(expression)
    }
}

/// Reads a debug record, or a call of the intrinsic that stands for one.
pub fn record(reader: &mut Reader, inst: Inst, record: DebugRecord, operands: &[Value]) {
    match (record, operands) {
        (DebugRecord::Declare, &[address, variable, expression]) => {
            locate(reader, inst, address, variable, expression, true)
        }
        (DebugRecord::Value | DebugRecord::DeclareValue, &[value, variable, expression]) => {
            locate(reader, inst, value, variable, expression, false)
        }
        (DebugRecord::Assign, &[value, variable, expression, _, address, _]) => {
            let is_alloca = |reader: &Reader| {
                let inst = pointer(reader, address)?.as_inst()?;
                matches!(reader.body[inst].op, pointee_ir::Op::Alloca { .. }).then_some(())
            };
            locate(reader, inst, value, variable, expression, false);
            is_alloca(reader).and_then(|()| locate(reader, inst, address, variable, expression, true))
        }
        _ => None,
    };
}

/// The pointer of the function that an operand wraps.
fn pointer(reader: &Reader, operand: Value) -> Option<Value> {
    let Wrapped::One(value) = reader.body.wrapped[operand.as_wrapped()?] else { return None };
    (!value.is_constant() && reader.is_pointer(reader.type_of(value))).then_some(value)
}

fn locate(
    reader: &mut Reader,
    inst: Inst,
    operand: Value,
    variable: Value,
    expression: Value,
    is_address: bool,
) -> Option<()> {
    let (module, table) = (reader.module, reader.table);
    let value = pointer(reader, operand)?;
    let variable = module.metadata.operand_node(variable)?;
    let term = reader.sources.debug.get(variable.reference(Field::Type)?)?;
    let expression = Expression::read(module.metadata.operand_node(expression)?)?;
    let place = reader.place(value).plus(expression.offset)?;
    if is_address != expression.indirect {
        let place = place.plus(-expression.fragment)?;
        let is_plain = matches!(table.element(term), Term::Scalar(_)) && table.is_stated(place.var);
        return (!is_plain).then(|| reader.note(Fact::Described { place, term }));
    }
    if is_address {
        // The local holds the variable's address.
        let cell = reader.cell(place)?;
        reader.note(Fact::Described { place: cell.into(), term });
        return Some(());
    }
    let found = table.fit(module, term, expression.fragment, Term::pointer(Table::NOWHERE)).found()?;
    let pointee = found.term.pointee()?;
    let is_inlined = reader.body.location(inst).is_some_and(|location| location.inlined_at.is_some());
    if value.as_param().is_some() && place.offset == 0 && variable.number(Field::Arg) != 0 && !is_inlined {
        // A parameter that the signature has typed may well be assigned to another.
        if !table.is_stated(place.var) {
            reader.flow(pointee, place.var, Link::Same);
        }
    } else if !table.is_stated(place.var) {
        // One value can be several variables, from a `void *` to a derived class, so this is a vote and no more.
        let term = table.term(pointee).filter(|&term| term != Term::Void)?;
        reader.holds(place, Seen::Term(term), if term == Term::BYTE { Sign::Bytes } else { Sign::Variable });
    }
    Some(())
}
