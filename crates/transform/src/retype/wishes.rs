//! The types that the analysis wishes for in one module, in that module's pool.

use pointee_analysis::pointee::Pointees;
use pointee_ir::{Global, Module, SecondaryMap, Type, TypeKind, Value, ValueKind};

use crate::Whole;
use crate::link::Importer;

pub struct Wishes {
    /// What each opaque type becomes when no value says more, by id.
    pub(super) twins: Vec<Type>,
    contents: SecondaryMap<Global, Option<Type>>,
    /// For each function, how many parameters it has, and the type of each of those and then of each instruction.
    values: SecondaryMap<Global, (usize, Box<[Type]>)>,
    pub(super) structs: Vec<Type>,
}

impl Wishes {
    /// For a module that was analysed alone. `opaque_types` is the bound on the ids of its types before that.
    pub(super) fn new(module: &Module, pointees: Pointees, opaque_types: usize) -> Self {
        Self {
            twins: (0..opaque_types).map(|index| pointees.twin(module, Type::at(index))).collect(),
            contents: module.globals().map(|(global, _)| (global, Some(pointees.content(module, global)))).collect(),
            structs: pointees.structs().to_vec(),
            values: (module.bodies().zip(pointees.into_value_types()))
                .map(|((function, body), types)| (function, (body.params.len(), types)))
                .collect(),
        }
    }

    /// For one unit of a program that was analysed as a whole. All units get the same structs and signatures.
    pub fn of_unit(module: &Module, index: usize, whole: &Whole, pointees: &Pointees) -> Self {
        let (origin, mut importer) = (&whole.origins[index], Importer::new(&whole.module, SecondaryMap::new()));
        let mut twins = Vec::<Type>::new();
        for ty in module.types.all() {
            twins.push(match (&module.types[ty], origin.structs[ty]) {
                (TypeKind::Named(_), Some(merged)) => importer.ty(module, pointees.twin(&whole.module, merged)),
                (&TypeKind::Pointer { pointee: None, space }, _) => module.types.typed_pointer(Type::I8, space),
                (kind, _) if kind.parts().next().is_none() => ty,
                (kind, _) => module.types.intern(kind.map_parts(|part| twins[part.index()])),
            });
        }
        let (mut contents, mut values) = (SecondaryMap::new(), SecondaryMap::new());
        for (global, _) in module.globals() {
            let symbol = origin.symbols[global].expect("every global has a counterpart");
            contents[global] = Some(importer.ty(module, pointees.content(&whole.module, symbol)));
        }
        for (function, body) in module.bodies() {
            let counterpart = origin.definitions[function].expect("every body has a counterpart");
            let types = pointees.value_types(counterpart).iter().map(|&ty| importer.ty(module, ty));
            values[function] = (body.params.len(), types.collect());
        }
        Self { twins, contents, values, structs: importer.finish(module) }
    }

    pub(super) fn content(&self, global: Global) -> Type {
        self.contents[global].expect("the global was there during the analysis")
    }

    /// The type of a parameter or an instruction.
    #[inline]
    pub(super) fn value(&self, function: Global, value: Value) -> Type {
        let (param_count, types) = &self.values[function];
        match value.kind() {
            ValueKind::Param(param) => types[param.index()],
            ValueKind::Inst(inst) => types[param_count + inst.index()],
            _ => panic!("{value:?} is not local"),
        }
    }
}
