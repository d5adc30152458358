//! Joins modules into one, by LLVM's rules. `docs/linking.md` lists them.
//!
//! 1. `symbols` picks the definition of each name, and `structs` merges named structs.
//! 2. `reach` finds the globals that are needed, and `globals` gives each its place in the result.
//! 3. Each unit's bodies are moved over in parallel, through an [`Importer`].
//! 4. `metadata` copies what they refer to, with each equal node once, and `flags` merges the module flags.

mod flags;
mod globals;
mod header;
mod import;
mod members;
mod metadata;
mod reach;
mod structs;
mod symbols;

use pointee_ir::{Global, Module, SecondaryMap, Type};
use rayon::prelude::*;

pub use self::header::is_same_target;
pub(crate) use self::import::Importer;
pub use self::members::needed_members;
pub(crate) use self::metadata::import_nodes;
use self::symbols::Symbols;

/// A module to link, with the name of its file. All units of a link have one dialect.
pub struct Unit {
    pub name: String,
    pub module: Module,
}

/// What the result is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// A program. What nothing needs is left out, and a clash is an error.
    Program,
    /// Asking about all the units. Nothing clashes: of two functions `main`, the second becomes private.
    Analysis,
    /// As `Analysis`, but a definition that loses to another is kept too, so that every body has a counterpart.
    Counterparts,
}

/// Why some modules cannot be linked. It names the files.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Clash(String);

pub struct Linked {
    pub module: Module,
    pub warnings: Vec<String>,
    /// For each unit, where its parts went.
    pub origins: Vec<Origin>,
}

/// Where the parts of one unit are in the result.
#[derive(Default)]
pub struct Origin {
    /// What each global's name stands for.
    pub symbols: SecondaryMap<Global, Option<Global>>,
    /// The global that has each one's own body or initializer.
    pub definitions: SecondaryMap<Global, Option<Global>>,
    pub structs: SecondaryMap<Type, Option<Type>>,
}

/// A global of one of the units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Member {
    unit: usize,
    global: Global,
}

impl Member {
    fn data(self, units: &[Unit]) -> &pointee_ir::GlobalData {
        &units[self.unit].module[self.global]
    }
}

/// Links at least one unit.
pub fn link(mut units: Vec<Unit>, purpose: Purpose) -> Result<Linked, Clash> {
    let mut module = header::merge(&units, purpose)?;
    if purpose == Purpose::Program {
        globals::drop_sized_lifetimes(&mut units);
    }
    let symbols = Symbols::resolve(&units, purpose)?;
    let ((structs, principal_structs), kept) =
        rayon::join(|| structs::merge(&units, &symbols, &module), || reach::kept(&units, &symbols, purpose));
    let mut bodies: Vec<_> = units.iter_mut().zip(&kept).map(|(unit, kept)| kept.take_bodies(unit)).collect();

    let mut importers: Vec<_> = units.iter().zip(structs).map(|(unit, own)| Importer::new(&unit.module, own)).collect();
    let mut origins = globals::declare(&mut module, &units, &symbols, &kept, &mut importers, purpose)?;
    (importers.par_iter_mut().zip(&mut bodies)).for_each(|(importer, bodies)| {
        bodies.iter_mut().for_each(|(_, body)| importer.body(&module, body));
    });
    globals::define(&mut module, &units, &symbols, &origins, &mut importers);

    let flags = metadata::copy(&mut module, &units, &origins, &mut bodies, &mut importers);
    let warnings = flags::merge(&mut module, &units, &flags, purpose)?;
    for (bodies, origin) in bodies.into_iter().zip(&origins) {
        for (function, body) in bodies {
            module.set_body(origin.definitions[function].expect("its body is kept"), body);
        }
    }
    let reached: Vec<_> = importers.par_iter_mut().map(|importer| importer.finish(&module)).collect();
    module.structs = structs::listed(&module, principal_structs, reached);
    for (origin, importer) in origins.iter_mut().zip(importers) {
        origin.structs = importer.into_structs();
    }
    // Nothing waits for the units to be freed.
    rayon::spawn(|| drop(units));
    Ok(Linked { module, warnings, origins })
}
