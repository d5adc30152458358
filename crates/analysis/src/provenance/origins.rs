//! Round trips: the casts that the integer of each `inttoptr` may come from.

use foldhash::HashMap;
use pointee_ir::{Global, Inst, Op, Value, ValueKind};
use smallvec::SmallVec;

use super::callee::Target;
use super::cells::Cell;
use super::difference::Bases;
use super::library::Routine;
use super::program::{Cast, Program, Site};
use super::role::Role;
use super::scan::each_part;

/// Where an integer may come from. With no casts and nothing from outside, it is a plain number.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origins {
    /// Positions in [`Program::casts`], in order.
    pub casts: SmallVec<usize, 2>,
    /// Whether there are more than [`MAX_LISTED`](Self::MAX_LISTED) casts.
    pub more: bool,
    /// Whether it may come from memory or code out of sight, and so from any pointer that is exposed there.
    pub outside: bool,
}

impl Origins {
    /// How many casts are listed, which keeps the answer linear in the size of the module.
    pub const MAX_LISTED: usize = 16;

    /// Returns whether anything was new.
    fn absorb(&mut self, other: &Self) -> bool {
        let before = (self.casts.len(), self.more, self.outside);
        other.casts.iter().for_each(|&cast| self.add(cast));
        self.more |= other.more;
        self.outside |= other.outside;
        before != (self.casts.len(), self.more, self.outside)
    }

    fn add(&mut self, cast: usize) {
        match self.casts.binary_search(&cast) {
            Err(position) if self.casts.len() < Self::MAX_LISTED => self.casts.insert(position, cast),
            Err(_) => self.more = true,
            Ok(_) => {}
        }
    }
}

/// Each `inttoptr` of a module, in order, with the origins of its integer.
pub fn round_trips<'p>(program: &'p Program<'_>) -> Vec<(&'p Cast, Origins)> {
    let numbered = || program.casts().iter().enumerate();
    let casts = numbered().map(|(number, cast)| ((cast.global, cast.inst, cast.result), number)).collect();
    let mut slice = Slice { program, casts, numbers: HashMap::default(), vertices: Vec::new() };
    let to_pointers = || program.casts().iter().filter(|cast| !cast.is_to_integer());
    for cast in to_pointers() {
        slice.vertices.push(Vertex::new(Holder::Operand(*cast)));
    }
    let mut next = 0;
    while next < slice.vertices.len() {
        slice.expand(next);
        next += 1;
    }
    slice.propagate();
    to_pointers().zip(slice.vertices).map(|(cast, vertex)| (cast, vertex.origins)).collect()
}

/// Something that holds an integer on its way to an `inttoptr`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Operand(Cast),
    Value(Global, Value),
    Cell(Cell),
    Result(Global),
}

struct Vertex {
    holder: Holder,
    origins: Origins,
    /// The vertices that it flows into.
    heirs: SmallVec<usize, 2>,
}

impl Vertex {
    fn new(holder: Holder) -> Self {
        Self { holder, origins: Origins::default(), heirs: SmallVec::new() }
    }
}

/// The part of a module's data flow that leads to an `inttoptr`.
struct Slice<'p> {
    program: &'p Program<'p>,
    casts: HashMap<(Global, Option<Inst>, Value), usize>,
    numbers: HashMap<Holder, usize>,
    vertices: Vec<Vertex>,
}

impl Slice<'_> {
    /// Adds all that flows into a vertex.
    fn expand(&mut self, vertex: usize) {
        let program = self.program;
        match self.vertices[vertex].holder {
            Holder::Operand(cast) => self.link_value(cast.global, cast.inst, cast.operand, vertex),
            Holder::Result(function) => program.returns(function).for_each(|ret| self.link_operand(ret, 0, vertex)),
            Holder::Cell(cell) => {
                program.cells.stores(cell).iter().for_each(|&store| self.link_operand(store, 0, vertex));
                if let Some(global) = program.cells[cell].global {
                    program.module[global].operands().for_each(|value| self.link_value(global, None, value, vertex));
                }
            }
            Holder::Value(function, value) => match value.kind() {
                ValueKind::Inst(inst) => self.expand_inst(Site { function, inst }, vertex),
                ValueKind::Param(param) => {
                    self.vertices[vertex].origins.outside |= program.is_open(function);
                    program
                        .callers(function)
                        .iter()
                        .for_each(|&call| self.link_operand(call, 1 + param.index(), vertex));
                }
                _ => {}
            },
        }
    }

    fn expand_inst(&mut self, site: Site, vertex: usize) {
        let program = self.program;
        match (program.op(site), program.target(site), program.cell(site)) {
            (_, _, Some(cell)) => self.link(Holder::Cell(cell), vertex),
            (_, Some(Target::Body(callee)), _) => self.link(Holder::Result(callee), vertex),
            _ if program.difference(site).is_some_and(|difference| difference.bases == Bases::Shared) => {}
            (Op::Load(_) | Op::CmpXchg { .. } | Op::AtomicRmw(..) | Op::VaArg | Op::LandingPad, ..) => {
                self.vertices[vertex].origins.outside = true;
            }
            (_, Some(target), _) if target != Target::Library(Routine::Pure) => {
                self.vertices[vertex].origins.outside = true;
            }
            _ => (0..program.operands(site).len()).for_each(|position| match program.role(site, position) {
                Role::Copied | Role::Derived => self.link_operand(site, position, vertex),
                Role::ToInteger(_) => self.add_cast((site.function, Some(site.inst), site.inst.into()), vertex),
                _ => {}
            }),
        }
    }

    fn link_operand(&mut self, site: Site, position: usize, vertex: usize) {
        self.link_value(site.function, Some(site.inst), self.program.operands(site)[position], vertex);
    }

    /// Makes a value that an instruction or an initializer uses flow into a vertex.
    fn link_value(&mut self, global: Global, user: Option<Inst>, value: Value, vertex: usize) {
        let program = self.program;
        if program.module.types.address_space(program.type_of(global, value)).is_some() {
            // A pointer that is read back as an integer passes no cast.
            self.vertices[vertex].origins.outside = true;
        } else if program.node(global, value).is_some() {
            self.link(Holder::Value(global, value), vertex);
        } else {
            each_part(program.module, value, &mut |part| self.add_cast((global, user, part), vertex));
        }
    }

    fn add_cast(&mut self, key: (Global, Option<Inst>, Value), vertex: usize) {
        if let Some(&cast) = self.casts.get(&key).filter(|&&cast| self.program.casts()[cast].is_to_integer()) {
            self.vertices[vertex].origins.add(cast);
        }
    }

    fn link(&mut self, source: Holder, vertex: usize) {
        let source = *self.numbers.entry(source).or_insert_with(|| {
            self.vertices.push(Vertex::new(source));
            self.vertices.len() - 1
        });
        self.vertices[source].heirs.push(vertex);
    }

    fn propagate(&mut self) {
        let mut pending: Vec<_> = (0..self.vertices.len()).collect();
        while let Some(source) = pending.pop() {
            let Vertex { origins, heirs, .. } = &self.vertices[source];
            let (origins, heirs) = (origins.clone(), heirs.clone());
            pending.extend(heirs.into_iter().filter(|&heir| self.vertices[heir].origins.absorb(&origins)));
        }
    }
}
