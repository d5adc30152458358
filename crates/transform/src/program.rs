//! The units of a program as one module, so that what is recovered from all can be written into each.

use foldhash::HashSet;
use pointee_ir::{Module, SecondaryMap, Type};
use rayon::prelude::*;

use crate::link::{self, Clash, Importer, Origin, Purpose, Unit};

/// Linked copies of some units, in which each body has a counterpart with the same ids.
pub struct Whole {
    pub module: Module,
    pub(crate) origins: Vec<Origin>,
}

impl Whole {
    pub fn new(units: &[&Module]) -> Result<Self, Clash> {
        let copies = units.par_iter().map(|&module| Unit { name: String::new(), module: module.clone() });
        let linked = link::link(copies.collect(), Purpose::Counterparts)?;
        Ok(Self { module: linked.module, origins: linked.origins })
    }

    /// Carries opaque types back to a unit. Where that has a struct of its own for one, that stands for it.
    pub(crate) fn importer(&self, index: usize, unit: &Module) -> Importer<'_> {
        let mut structs = SecondaryMap::<Type, Option<Type>>::new();
        for &own in &unit.structs {
            if let Some(merged) = self.origins[index].structs[own] {
                structs[merged].get_or_insert(own);
            }
        }
        let names: HashSet<_> = unit.structs.iter().filter_map(|&own| Some(&unit.types.named(own)?.name)).collect();
        for &merged in &self.module.structs {
            // Another struct whose name the unit uses gets a number instead.
            if self.module.types.named(merged).is_some_and(|named| names.contains(&named.name)) {
                structs[merged].get_or_insert_with(|| unit.types.declare_struct(""));
            }
        }
        Importer::new(&self.module, structs)
    }
}
