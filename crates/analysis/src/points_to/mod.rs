//! Which objects each pointer may point into, and which functions each call may reach. `docs/calls.md` has the model.
//!
//! The analysis is inclusion-based, takes the whole module at once, and tells fields apart by byte offset. It reads no
//! recovered type.

mod bodies;
mod calls;
mod graph;
mod offsets;
mod solver;
mod targets;
mod values;
mod wrappers;

use foldhash::HashMap;
use pointee_ir::{Global, Inst, Module, Op, SecondaryMap, Value, ValueKind};

use self::graph::{Graph, Location, Node, ObjectId};
pub use self::offsets::Offsets;
use self::solver::{Frame, Solver};
pub use self::targets::Call;

/// A piece of memory, or a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Object {
    Global(Global),
    /// All that an `alloca` of a function allocates, or the variable arguments that a `va_start` reaches.
    Stack(Global, Inst),
    /// All that a call in a function allocates.
    Heap(Global, Inst),
}

/// What the analysis is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Detail {
    /// Only the addresses of functions matter, so objects that have escaped are not told apart.
    Calls,
    Objects,
}

impl Detail {
    const MOST_FUNCTIONS: usize = 256;

    /// How many other locations a set holds before it overflows.
    fn most_locations(self) -> usize {
        match self {
            Self::Calls => 16,
            Self::Objects => 32,
        }
    }
}

/// Every call through a pointer, and every call that a library function makes for the module.
pub fn indirect_calls(module: &Module) -> Vec<Call> {
    Solver::solve(module, Detail::Calls).calls()
}

/// What a pointer may point into.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Targets {
    /// In order.
    pub places: Vec<(Object, Offsets)>,
    /// Whether it may also point anywhere into any object that [has escaped](PointsTo::has_escaped), or out of sight.
    pub is_open: bool,
}

/// The solved sets of a module. Each method takes that module.
pub struct PointsTo {
    graph: Graph,
    frames: SecondaryMap<Global, Option<Frame>>,
    wrappers: HashMap<Global, Vec<Inst>>,
    objects: HashMap<Object, ObjectId>,
    globals: SecondaryMap<Global, Option<ObjectId>>,
}

impl PointsTo {
    pub fn new(module: &Module) -> Self {
        let Solver { graph, frames, wrappers, objects, globals, .. } = Solver::solve(module, Detail::Objects);
        Self { graph, frames, wrappers, objects, globals }
    }

    /// What a global, or a value of a function, may point into. An integer may hold an address too.
    pub fn targets(&self, module: &Module, function: Option<Global>, value: Value) -> Targets {
        let body = function.and_then(|function| module.body(function));
        let (mut base, mut offsets) = (value, Offsets::ZERO);
        // A long chain takes several steps, and a cycle in unreachable code must end.
        for _ in 0..body.map_or(0, |body| body.inst_bound()) {
            let (next, more) = values::base_of(module, body.expect("there is one"), base);
            offsets = offsets.plus(more);
            if std::mem::replace(&mut base, next) == next {
                break;
            }
        }
        let frame = function.and_then(|function| self.frames[function].as_ref());
        let node = match (base.kind(), function.zip(body).zip(frame)) {
            (ValueKind::Inst(inst), Some(((function, body), _))) if matches!(body[inst].op, Op::Alloca { .. }) => {
                return Targets { places: vec![(Object::Stack(function, inst), offsets)], is_open: false };
            }
            (ValueKind::Inst(inst), Some((_, frame))) => frame.insts[inst.index()],
            (ValueKind::Param(param), Some((_, frame))) => Some(frame.param(param.index())),
            _ => {
                let addresses = values::constant_addresses(module, base);
                let places =
                    addresses.iter().flatten().map(|&(global, own)| (Object::Global(global), own.plus(offsets)));
                return Targets { places: places.collect(), is_open: addresses.contains(&None) };
            }
        };
        self.of_nodes(node, offsets)
    }

    /// What the pointers that lie at some offsets of an object may point into.
    pub fn content(&self, object: Object, offsets: Offsets) -> Targets {
        match (self.id(object), object) {
            (Some(id), _) => self.of_nodes(self.graph.stored_at(id, offsets), Offsets::ZERO),
            // A private variable is no object to the solver.
            (None, Object::Stack(function, inst)) => {
                self.of_nodes(self.frames[function].as_ref().and_then(|frame| frame.insts[inst.index()]), Offsets::ZERO)
            }
            (None, _) => Targets::default(),
        }
    }

    fn of_nodes(&self, nodes: impl IntoIterator<Item = Node>, by: Offsets) -> Targets {
        let (graph, mut targets) = (&self.graph, Targets::default());
        for &location in nodes.into_iter().flat_map(|node| graph.set(node)) {
            let (object, offsets) = graph.parts(location);
            targets.is_open |= location == Location::UNKNOWN;
            targets.places.extend(graph.data(object).object.map(|object| (object, offsets.plus(by))));
        }
        targets.places.sort_unstable();
        targets.places.dedup();
        targets
    }

    fn id(&self, object: Object) -> Option<ObjectId> {
        match object {
            Object::Global(global) => self.globals[global],
            _ => self.objects.get(&object).copied(),
        }
    }

    /// Whether code out of sight can reach an object, or a set that held it has overflowed.
    pub fn has_escaped(&self, object: Object) -> bool {
        self.id(object).is_some_and(|id| self.graph.data(id).has_escaped)
    }

    /// Whether accesses of so many bytes through two pointers may share one.
    pub fn may_overlap(&self, module: &Module, a: &Targets, a_size: u64, b: &Targets, b_size: u64) -> bool {
        let reaches = |open: &Targets, other: &Targets| {
            open.is_open && (other.is_open || other.places.iter().any(|&(object, _)| self.has_escaped(object)))
        };
        let meets = |&(object, offsets): &(Object, Offsets)| {
            b.places.iter().any(|&(other, theirs)| {
                other == object && offsets.overlaps(a_size, theirs, b_size)
                    || self.is_renamed(module, object, other)
                    || self.is_renamed(module, other, object)
            })
        };
        reaches(a, b) || reaches(b, a) || a.places.iter().any(meets)
    }

    /// Whether a block that is allocated inside a wrapper may go by the name of another call outside it.
    fn is_renamed(&self, module: &Module, inner: Object, outer: Object) -> bool {
        let (Object::Heap(wrapper, call), Object::Heap(function, inst)) = (inner, outer) else { return false };
        let wrappers = &self.wrappers;
        let callee = || crate::library::named_function(module, module.body(function)?.operands(inst)[0]);
        wrappers.get(&wrapper).is_some_and(|calls| calls.contains(&call))
            && callee().is_none_or(|callee| wrappers.contains_key(&callee))
    }
}
