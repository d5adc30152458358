//! Maps the parameters that the source declares to those of the IR.
//!
//! A calling convention adds `sret` and `this`, splits small aggregates, passes large ones by address and drops
//! empty ones. Rather than know every target's rules, this finds the alignment of the two lists that fits best.

use pointee_ir::{AttrKind, AttrSet, Global, Module, Type};
use smallvec::SmallVec;

use crate::mangling::Receiver;
use crate::pointee::evidence::{Evidence, Link};
use crate::pointee::solve::Solver;
use crate::pointee::table::{Table, Term, Var};

/// Longer lists of parameters are not aligned.
const MOST_PARAMS: usize = 64;
const IMPOSSIBLE: u16 = 1 << 12;

/// A parameter or result as the source has it.
#[derive(Clone, Copy, Debug)]
pub enum Passed {
    Value(Term),
    /// A pointer that is never null.
    Reference(Term),
    /// A class that must stay at its address.
    Indirect(Term),
    Nothing,
    Unknown,
}

/// A function as the source has it.
pub struct Declared {
    pub receiver: Receiver,
    pub result: Passed,
    /// `None` if they are not known.
    pub params: Option<Vec<Passed>>,
}

/// A parameter of the IR.
#[derive(Clone, Copy)]
struct Lowered {
    var: Option<Var>,
    is_dereferenceable: bool,
    /// clang leaves `noundef` off the pieces of an aggregate, which may hold padding.
    is_defined: bool,
    is_copy: bool,
}

fn parameter_attrs(module: &Module, function: Global) -> impl DoubleEndedIterator<Item = (Type, AttrSet)> + '_ {
    let attrs = module[function].function().map(|data| &module.attrs[data.attrs]);
    let params = module.types.signature(module[function].content).map_or(&[][..], |signature| &signature.params);
    params.iter().enumerate().map(move |(index, &ty)| (ty, attrs.map_or(AttrSet::EMPTY, |attrs| attrs.param(index))))
}

/// For each parameter, its type if it is an integer with `noundef`.
pub fn defined_integers(module: &Module, function: Global) -> impl DoubleEndedIterator<Item = Option<Type>> + '_ {
    parameter_attrs(module, function).map(|(ty, attrs)| {
        let is_integer = module.types.int_bits(ty).is_some_and(|bits| bits >= 8);
        (is_integer && module.attrs.has(attrs, AttrKind::NoUndef)).then_some(ty)
    })
}

/// Whether a function has a pointer parameter or result that nothing has stated yet.
pub fn has_open_pointer(solver: &Solver, function: Global) -> bool {
    let table = &solver.table;
    table.signature(table.content(function)).iter().filter_map(|part| part.pointee()).any(|var| !table.is_stated(var))
}

/// The IR's type for a function type of the source, unless that depends on how aggregates are passed.
pub fn function_type(table: &mut Table, parts: &[Term], variadic: bool) -> Option<Term> {
    let (&result, params) = parts.split_first()?;
    let is_direct = |part: &Term| matches!(part, Term::Scalar(_) | Term::Pointer { .. });
    (params.iter().all(is_direct) && (result == Term::Void || is_direct(&result)))
        .then(|| table.function(result, params, variadic))
}

/// States what a function's declaration says about its pointers. Returns the variable of `this`, if it has one.
pub fn apply(solver: &mut Solver, function: Global, declared: &Declared, evidence: Evidence) -> Option<Var> {
    let module = solver.module;
    solver.enter(function);
    let signature: SmallVec<Term, 8> = solver.table.signature(solver.table.content(function)).into();
    let (mut lowered, mut returned_through) = (SmallVec::<Lowered, 8>::new(), None);
    for (term, (_, attrs)) in signature.iter().skip(1).zip(parameter_attrs(module, function)) {
        let has =
            |kinds: &[AttrKind]| module.attrs[attrs].iter().any(|it| it.kind().is_some_and(|it| kinds.contains(&it)));
        if has(&[AttrKind::StructRet]) {
            returned_through = term.pointee();
            continue;
        }
        lowered.push(Lowered {
            var: term.pointee(),
            is_dereferenceable: has(&[AttrKind::Dereferenceable, AttrKind::DereferenceableOrNull, AttrKind::NonNull]),
            is_defined: has(&[AttrKind::NoUndef]),
            is_copy: has(&[AttrKind::ByVal, AttrKind::ByRef]),
        });
    }
    if let Passed::Value(term) | Passed::Reference(term) | Passed::Indirect(term) = declared.result {
        match (returned_through, *signature.first()?) {
            (Some(var), _) if term != Term::Void => solver.state(var, term, evidence),
            (_, Term::Pointer { to, .. }) => state_piece(solver, term, 0, to),
            (_, result @ Term::Record(_)) => solver.describe(term, result, 0, Link::Same),
            _ => {}
        }
    }

    let this = lowered.first().filter(|_| declared.receiver != Receiver::None).copied();
    let params = declared.params.as_deref().filter(|params| params.len().max(lowered.len()) <= MOST_PARAMS);
    let aligned = |lowered: &[Lowered]| align(solver, params?, lowered);
    let as_function = if declared.receiver == Receiver::Certain { None } else { aligned(&lowered) };
    let as_method = this.filter(|this| this.var.is_some()).and_then(|this| {
        let (cost, pieces) = aligned(&lowered[1..])?;
        Some((cost + if this.is_dereferenceable { 0 } else { 3 }, pieces))
    });
    let (pieces, is_method) = match (as_method, as_function) {
        (Some(method), Some(function)) if function.0 < method.0 => (function.1, false),
        (Some((_, pieces)), _) => (pieces, true),
        (None, Some((_, pieces))) => (pieces, false),
        (None, None) => return this?.var.filter(|_| declared.receiver == Receiver::Certain),
    };
    let mut rest = &lowered[usize::from(is_method)..];
    for (&param, count) in params?.iter().zip(pieces) {
        state_parameter(solver, param, rest.split_off(..usize::from(count))?, evidence);
    }
    this.filter(|_| is_method)?.var
}

fn state_parameter(solver: &mut Solver, param: Passed, pieces: &[Lowered], evidence: Evidence) {
    let (Passed::Value(term) | Passed::Reference(term) | Passed::Indirect(term)) = param else { return };
    let pointer_size = solver.table.pointer_size();
    if let &[Lowered { var: Some(var), is_defined, is_copy, .. }] = pieces {
        let by_address = match (param, solver.table.size(solver.module, term)) {
            _ if term.pointee().is_some() => false,
            (Passed::Indirect(_), _) => true,
            (_, Some(size)) if evidence == Evidence::DebugInfo => is_copy || size != pointer_size,
            _ => is_copy || is_defined,
        };
        if by_address {
            return solver.state(var, term, evidence);
        }
    }
    for (piece, offset) in pieces.iter().zip([0, pointer_size]) {
        piece.var.into_iter().for_each(|var| state_piece(solver, term, offset, var));
    }
}

/// Says that a pointer of the IR is the one at an offset in a value of the source.
fn state_piece(solver: &mut Solver, whole: Term, offset: u64, var: Var) {
    let piece = Term::pointer(var);
    if let Some(found) = solver.table.fit(solver.module, whole, offset as i64, piece).found().filter(|it| !it.strayed) {
        solver.relate(found.term, piece, Link::Same);
    }
}

/// The cheapest way to give each source parameter its run of the IR's, as the cost and the length of each run.
fn align(solver: &Solver, params: &[Passed], lowered: &[Lowered]) -> Option<(u16, SmallVec<u8, 8>)> {
    let width = lowered.len() + 1;
    // For the parameters from each on and the IR's from each on, the least cost and the length of the first run.
    let mut best: SmallVec<(u16, u8), 64> = SmallVec::from_elem((IMPOSSIBLE, 0), (params.len() + 1) * width);
    best[params.len() * width + lowered.len()].0 = 0;
    // rustc adds the caller's location at the end.
    if lowered.last().is_some_and(|last| last.is_dereferenceable) && solver.languages.rust {
        best[params.len() * width + lowered.len() - 1].0 = 4;
    }
    for (index, &param) in params.iter().enumerate().rev() {
        for start in 0..width {
            // Of equal alignments the first wins, in which empty classes come last, as tags and comparators do.
            for count in [1, 0, 2].into_iter().filter(|count| start + count < width) {
                let after = best[(index + 1) * width + start + count].0;
                let total =
                    if after < IMPOSSIBLE { after + cost(solver, param, &lowered[start..][..count]) } else { after };
                if total < best[index * width + start].0 {
                    best[index * width + start] = (total, count as u8);
                }
            }
        }
    }
    let counts = (0..params.len()).scan(0, |start, index| {
        let (_, count) = best[index * width + *start];
        *start += usize::from(count);
        Some(count)
    });
    (best[0].0 < IMPOSSIBLE).then(|| (best[0].0, counts.collect()))
}

/// How unlikely it is that a parameter became these.
fn cost(solver: &Solver, param: Passed, pieces: &[Lowered]) -> u16 {
    let all = |wanted: fn(&Lowered) -> bool| pieces.iter().all(wanted);
    match (param, pieces) {
        (Passed::Nothing, []) => 0,
        (Passed::Reference(_), [Lowered { var: Some(_), is_dereferenceable, .. }]) => {
            2 * u16::from(!is_dereferenceable)
        }
        (
            Passed::Value(Term::Pointer { .. }) | Passed::Indirect(_),
            [Lowered { var: Some(_), is_dereferenceable, .. }],
        ) => u16::from(*is_dereferenceable),
        (Passed::Value(Term::Scalar(_)), [piece]) if piece.var.is_none() || piece.is_copy => 0,
        (Passed::Value(Term::Scalar(_)), [_, _]) if all(|piece| piece.var.is_none()) => 3,
        (Passed::Value(term @ (Term::Record(_) | Term::Array { .. })), _) => {
            aggregate_cost(solver, term, pieces).unwrap_or_else(|| unknown_cost(pieces))
        }
        (Passed::Unknown, _) => [2, 0, 3][pieces.len()],
        _ => IMPOSSIBLE,
    }
}

fn unknown_cost(pieces: &[Lowered]) -> u16 {
    match pieces {
        [] => 1,
        [piece] => 4 * u16::from(piece.is_dereferenceable),
        _ => 1 + 4 * u16::from(pieces.iter().any(|piece| piece.is_defined)),
    }
}

/// The cost for an aggregate whose size is known.
fn aggregate_cost(solver: &Solver, term: Term, pieces: &[Lowered]) -> Option<u16> {
    let (table, module) = (&solver.table, solver.module);
    let (size, word) = (table.size(module, term)?, table.pointer_size());
    let holds_pointer =
        |offset: u64| table.fit(module, term, offset as i64, Term::pointer(Table::NOWHERE)).found().is_some();
    Some(match pieces {
        [] if size <= 1 => 0,
        [] => 6,
        _ if size == 0 => IMPOSSIBLE,
        [piece] if piece.is_copy => 0,
        [Lowered { var: Some(_), .. }] if size > 2 * word => 0,
        [Lowered { var: Some(_), .. }] => {
            if size == word && holds_pointer(0) {
                0
            } else {
                3
            }
        }
        [_] => {
            if size <= word {
                0
            } else {
                2
            }
        }
        _ if size > 4 * word || size == 1 => IMPOSSIBLE,
        _ => {
            let misfits =
                pieces.iter().zip([0, word]).filter(|(piece, offset)| piece.var.is_some() != holds_pointer(*offset));
            u16::from(size <= word) + 2 * misfits.count() as u16
        }
    })
}
