//! Which named structs of different units are one.
//!
//! Structs are *alike* if their names differ at most in a number and their bodies are alike. Alike structs merge, unless
//! one unit has two of them: `%struct.anon` and `%struct.anon.1`, or two instances of a template, are different types
//! whatever their layout. Those merge only where they stand in the same place of a merged struct or of a symbol.

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};
use pointee_ir::{BString, Module, SecondaryMap, StructBody, Type, TypeKind, Types};

use super::Unit;
use super::symbols::Symbols;

/// All units' named structs, numbered in order.
struct Structs<'a> {
    units: &'a [Unit],
    /// The unit and type of each.
    all: Vec<(usize, Type)>,
    numbers: Vec<SecondaryMap<Type, u32>>,
}

/// Declares the merged structs in `linked`. Returns what each unit's structs become, and those that keep a name
/// without a number.
pub(super) fn merge(
    units: &[Unit],
    symbols: &Symbols,
    linked: &Module,
) -> (Vec<SecondaryMap<Type, Option<Type>>>, Vec<Type>) {
    let mut structs = Structs { units, all: Vec::new(), numbers: vec![SecondaryMap::new(); units.len()] };
    for (index, unit) in units.iter().enumerate() {
        for &ty in &unit.module.structs {
            structs.numbers[index][ty] = structs.all.len() as u32;
            structs.all.push((index, ty));
        }
    }
    let classes = structs.classes(linked.dialect.is_typed());
    let mut groups = Groups { structs: &structs, classes: &classes, parents: (0..classes.len()).collect() };
    let (mut seen, mut ambiguous) = (HashSet::default(), HashSet::default());
    for (&(unit, _), &class) in structs.all.iter().zip(&classes) {
        if !seen.insert((unit, class)) {
            ambiguous.insert(class);
        }
    }
    let mut firsts = HashMap::default();
    for (&own, class) in structs.all.iter().zip(&classes).filter(|(_, class)| !ambiguous.contains(class)) {
        groups.unify(*firsts.entry(class).or_insert(own), own);
    }
    for symbol in &symbols.all {
        let winner = (symbol.winner.unit, symbol.winner.data(units).content);
        for member in &symbol.members {
            groups.unify(winner, (member.unit, member.data(units).content));
        }
    }
    groups.declare(&linked.types)
}

/// The structs for `Module::structs`: those that own a name, and those that were reached.
pub(super) fn listed(linked: &Module, principal: Vec<Type>, reached: Vec<Vec<Type>>) -> Vec<Type> {
    let mut listed: Vec<_> = reached.into_iter().flatten().collect();
    // They were declared in order by one thread, so their ids do not depend on timing.
    listed.extend(principal.into_iter().filter(|&ty| linked.types.struct_body(ty).is_some()));
    listed.sort_unstable_by_key(|ty| ty.index());
    listed.dedup();
    listed
}

/// `struct.node` for `struct.node.12`.
fn stem(mut name: &[u8]) -> &[u8] {
    while let Some((start, number)) = name.rsplit_once_str(".")
        && !number.is_empty()
        && number.iter().all(u8::is_ascii_digit)
    {
        name = start;
    }
    name
}

impl<'a> Structs<'a> {
    fn types(&self, unit: usize) -> &'a Types {
        &self.units[unit].module.types
    }

    fn name(&self, number: usize) -> &'a BString {
        let (unit, ty) = self.all[number];
        &self.types(unit).named(ty).expect("only named structs are listed").name
    }

    fn body(&self, number: usize) -> Option<&'a StructBody> {
        let (unit, ty) = self.all[number];
        self.types(unit).struct_body(ty)
    }

    /// A number for each struct, the same for those that are alike.
    fn classes(&self, is_typed: bool) -> Vec<u32> {
        let mut stems = HashMap::default();
        let class_of_stem = |number| {
            let next = stems.len() as u32;
            *stems.entry(stem(self.name(number))).or_insert(next)
        };
        let mut classes: Vec<_> = (0..self.all.len()).map(class_of_stem).collect();
        // An opaque struct is taken for the first of its name that has a body.
        let mut defined = HashMap::default();
        for number in (0..self.all.len()).filter(|&number| self.body(number).is_some() && !self.name(number).is_empty())
        {
            defined.entry(classes[number]).or_insert(number);
        }
        let models: Vec<_> = (0..self.all.len())
            .map(|own| if self.body(own).is_some() { own } else { defined.get(&classes[own]).copied().unwrap_or(own) })
            .collect();
        // Typed pointers make cycles, so classes are split until what they point to splits them no further.
        let mut count = stems.len();
        loop {
            let mut refiner =
                Refiner { structs: self, old: &classes, models: &models, new: Vec::new(), shapes: HashMap::default() };
            let refined = refiner.run();
            let new_count = refined.iter().collect::<HashSet<_>>().len();
            classes = refined;
            if !is_typed || std::mem::replace(&mut count, new_count) == new_count {
                return classes;
            }
        }
    }
}

/// One round of telling structs apart by their bodies.
struct Refiner<'a> {
    structs: &'a Structs<'a>,
    old: &'a [u32],
    /// The struct whose body each has.
    models: &'a [usize],
    new: Vec<Option<u32>>,
    shapes: HashMap<Shape, u32>,
}

/// A type in terms that are the same in every unit. Its parts are numbers of shapes, in the guise of types.
#[derive(PartialEq, Eq, Hash)]
enum Shape {
    Literal(TypeKind),
    Struct { class: u32, body: Option<StructBody> },
    Pointee { class: u32 },
}

impl Refiner<'_> {
    fn run(&mut self) -> Vec<u32> {
        self.new = vec![None; self.old.len()];
        // Structs may nest without limit, hence a stack. One that finds fields undone comes back after them.
        let mut pending: Vec<_> = (0..self.old.len()).rev().map(|number| self.models[number]).collect();
        while let Some(&number) = pending.last() {
            let (height, unit) = (pending.len(), self.structs.all[number].0);
            if self.new[number].is_none() {
                let old = self.structs.body(number);
                let shape_of = |body: &StructBody| StructBody {
                    fields: body.fields.iter().map(|&field| self.shape(unit, field, false, &mut pending)).collect(),
                    packed: body.packed,
                };
                let body = old.map(shape_of);
                if pending.len() > height {
                    continue;
                }
                self.new[number] = Some(self.number(Shape::Struct { class: self.old[number], body }));
            }
            pending.pop();
        }
        self.models.iter().map(|&model| self.new[model].expect("each model was visited")).collect()
    }

    fn number(&mut self, shape: Shape) -> u32 {
        let next = self.shapes.len() as u32;
        *self.shapes.entry(shape).or_insert(next)
    }

    fn shape(&mut self, unit: usize, ty: Type, is_pointee: bool, pending: &mut Vec<usize>) -> Type {
        let kind = &self.structs.types(unit)[ty];
        let number = if let TypeKind::Named(_) = kind {
            let number = self.structs.numbers[unit][ty] as usize;
            // A field that is opaque in its own unit has no layout, so no more is asked of it than of a pointee.
            if is_pointee || self.structs.body(number).is_none() {
                self.number(Shape::Pointee { class: self.old[number] })
            } else {
                self.new[number].unwrap_or_else(|| {
                    pending.push(number);
                    0
                })
            }
        } else {
            let is_pointee = is_pointee || matches!(kind, TypeKind::Pointer { .. });
            let kind = kind.map_parts(|part| self.shape(unit, part, is_pointee, pending));
            self.number(Shape::Literal(kind))
        };
        Type::at(number as usize)
    }
}

/// The structs that merge, as a union-find forest whose roots are the earliest of their groups.
struct Groups<'a> {
    structs: &'a Structs<'a>,
    classes: &'a [u32],
    parents: Vec<usize>,
}

impl Groups<'_> {
    fn root(&mut self, mut number: usize) -> usize {
        while self.parents[number] != number {
            self.parents[number] = self.parents[self.parents[number]];
            number = self.parents[number];
        }
        number
    }

    /// Merges the alike structs that stand in the same places of two types, each with its unit.
    fn unify(&mut self, a: (usize, Type), b: (usize, Type)) {
        let structs = self.structs;
        let mut pending = Vec::new();
        let mut next = Some((a, b));
        while let Some(((unit_a, a), (unit_b, b))) = next {
            let mut pair = |(a, b)| pending.push(((unit_a, a), (unit_b, b)));
            match (&structs.types(unit_a)[a], &structs.types(unit_b)[b]) {
                (TypeKind::Named(_), TypeKind::Named(_)) => {
                    let numbers = [structs.numbers[unit_a][a], structs.numbers[unit_b][b]].map(|it| it as usize);
                    let [a, b] = numbers.map(|number| self.root(number));
                    if a != b && self.classes[a] == self.classes[b] {
                        // The root has a body if any has, so that all bodies of a group get compared.
                        let key = |number| (structs.body(number).is_none(), number);
                        let (root, other) = if key(a) < key(b) { (a, b) } else { (b, a) };
                        self.parents[other] = root;
                        if let Some((ours, theirs)) = structs.body(root).zip(structs.body(other)) {
                            let (our_unit, their_unit) = (structs.all[root].0, structs.all[other].0);
                            let fields = ours.fields.iter().zip(&theirs.fields);
                            pending.extend(fields.map(|(&a, &b)| ((our_unit, a), (their_unit, b))));
                        }
                    }
                }
                (a, b) => a.parts().zip(b.parts()).for_each(&mut pair),
            }
            next = pending.pop();
        }
    }

    /// The first group with a stem is named so. Another keeps its own number if that is free.
    fn declare(&mut self, types: &Types) -> (Vec<SecondaryMap<Type, Option<Type>>>, Vec<Type>) {
        let structs = self.structs;
        let mut declared = vec![None; structs.all.len()];
        let (mut merged, mut principal) = (vec![SecondaryMap::new(); structs.units.len()], Vec::new());
        let mut taken = HashSet::<BString>::default();
        for (number, &(unit, ty)) in structs.all.iter().enumerate() {
            let root = self.root(number);
            merged[unit][ty] = Some(*declared[root].get_or_insert_with(|| {
                let own = structs.name(number);
                let mut name = own.clone();
                let mut suffix = number;
                while !own.is_empty() && !taken.insert(name.clone()) {
                    name = [stem(own), format!(".{suffix}").as_bytes()].concat().into();
                    suffix += structs.all.len();
                }
                let is_principal = name == stem(own);
                let new = types.declare_struct(name);
                principal.extend(is_principal.then_some(new));
                new
            }));
        }
        (merged, principal)
    }
}
