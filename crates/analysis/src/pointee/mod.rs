//! Recovers what each opaque pointer points to. `docs/recovery.md` describes the method.
//!
//! 1. The `sources` put the module's types into one `table`, and state what they know about globals and signatures.
//! 2. Each function's `facts` are gathered, in parallel.
//! 3. The solver decides the remaining variables, nearest to the evidence first.
//! 4. The answers are made into typed-pointer types, which `query` then describes.

mod evidence;
mod facts;
mod materialize;
mod query;
mod solve;
mod sources;
mod table;
mod values;

use pointee_ir::{Global, Module, SecondaryMap, Type, Value};
use rayon::prelude::*;

pub use self::evidence::{Confidence, Evidence};
use self::facts::{Reader, Scratch, Sheet};
use self::materialize::Typed;
pub use self::query::*;
use self::solve::{Graph, Solver};
pub use self::sources::allocators::Allocator;
use self::sources::debug::DebugTypes;
pub use self::sources::hints::{Hint, HintError, HintFault, HintType};
use self::sources::{Languages, Sources, hints};
use self::table::{Table, Var};
use self::values::Values;

/// The recovered types of an opaque module, as typed-pointer types in its own pool.
///
/// Each answer has the same shape and layout as the opaque type that it stands for. Every method takes the module
/// that was analysed.
pub struct Pointees {
    table: Table,
    graph: Graph,
    typed: Typed,
    languages: Languages,
    debug: DebugTypes,
    sheets: Vec<(Global, Sheet)>,
    functions: SecondaryMap<Global, Option<Function>>,
}

/// The answers in a defined function.
#[derive(Clone)]
struct Function {
    /// Its place among the sheets.
    sheet: usize,
    param_count: usize,
    /// The type of each parameter, then of each instruction.
    types: Box<[Type]>,
}

/// Recovers the pointee types of a valid module. In a typed one, that is what lies behind each `i8*`.
pub fn recover(module: &Module) -> Pointees {
    let (mut solver, sources) = hear_sources(module);
    let sheets = read_bodies(&mut solver, &sources);
    conclude(solver, sources, sheets)
}

/// As [`recover`], with the types of some slots fixed.
pub fn recover_with(module: &Module, hints: &[Hint]) -> Result<Pointees, HintError> {
    let (mut solver, sources) = hear_sources(module);
    let terms = hints::apply(&mut solver, hints)?;
    let sheets = read_bodies(&mut solver, &sources);
    hints::apply_in_bodies(&mut solver, hints, &terms, &sheets)?;
    Ok(conclude(solver, sources, sheets))
}

fn hear_sources(module: &Module) -> (Solver<'_>, Sources) {
    let mut solver = Solver::new(module, Languages::of(module));
    let sources = Sources::read(&mut solver);
    sources::conclude(&mut solver);
    (solver, sources)
}

fn read_bodies(solver: &mut Solver, sources: &Sources) -> Vec<(Global, Sheet)> {
    solver.table.normalize();
    let (module, table) = (solver.module, &solver.table);
    let read = |scratch: &mut Scratch, (function, body)| {
        (function, Reader::read(module, table, sources, function, body, scratch))
    };
    let mut sheets: Vec<_> = module.par_bodies().map_init(Scratch::default, read).collect();
    solver.adopt(&mut sheets);
    sheets
}

fn conclude(mut solver: Solver, sources: Sources, mut sheets: Vec<(Global, Sheet)>) -> Pointees {
    let module = solver.module;
    solver.load(&mut sheets);
    facts::constant::read_initializers(&mut solver);
    let (table, graph) = solver.solve(&sources.vtables);
    let own = sheets.iter().flat_map(|(_, sheet)| sheet.vars());
    let typed = Typed::new(module, &table, (0..table.module_vars()).map(Var::at).chain(own));
    let types: Vec<_> = (module.par_bodies().zip(&sheets))
        .map(|((_, body), (_, sheet))| {
            (body.params.len(), Values { module, table: &table, typed: &typed, body, sheet }.all())
        })
        .collect();
    let mut functions = SecondaryMap::with_capacity(module.global_bound());
    for (index, (param_count, types)) in types.into_iter().enumerate() {
        functions[sheets[index].0] = Some(Function { sheet: index, param_count, types });
    }
    Pointees { table, graph, typed, languages: sources.languages, debug: sources.debug, sheets, functions }
}

impl Pointees {
    /// The typed twin of an opaque type when no value says more: a named struct has its recovered fields, and
    /// any other pointer is `i8*`.
    pub fn twin(&self, module: &Module, ty: Type) -> Type {
        self.typed.twin(module, ty)
    }

    /// The typed content of a variable, alias or ifunc, or the typed signature of a function.
    pub fn content(&self, module: &Module, global: Global) -> Type {
        self.typed.dress(module, &self.table, module[global].content, self.table.content(global))
    }

    /// The typed type of a parameter or instruction of a function, even once its body is gone. For an `alloca`
    /// it points to the typed twin of what is allocated, or to what its uses show an array of bytes to be.
    pub fn value(&self, _module: &Module, function: Global, value: Value) -> Type {
        let ty = |function: &Function| function.types.get(facts::position(function.param_count, value)?).copied();
        self.functions[function].as_ref().and_then(ty).expect("the value was in its function during the analysis")
    }

    /// As [`value`](Self::value), for each parameter of a function and then for each instruction, by id.
    pub fn value_types(&self, function: Global) -> &[Type] {
        &self.functions[function].as_ref().expect("the function had a body during the analysis").types
    }

    /// Those lists for all bodies, in the module's order.
    pub fn into_value_types(mut self) -> impl Iterator<Item = Box<[Type]>> {
        let take = |&(function, _): &(Global, Sheet)| self.functions[function].take().expect("it has a sheet").types;
        self.sheets.iter().map(take).collect::<Vec<_>>().into_iter()
    }

    /// Every named struct that an answer can mention, in a fixed order and with no name twice.
    pub fn structs(&self) -> &[Type] {
        &self.typed.structs
    }
}
