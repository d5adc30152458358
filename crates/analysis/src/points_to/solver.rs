//! The module's globals and constants as constraints, and the loop that binds calls as their callees are found.

use foldhash::{HashMap, HashSet};
use pointee_ir::{ConstKind, Global, GlobalKind, Inst, Linkage, Module, SecondaryMap, Type, Value};
use smallvec::SmallVec;

use super::calls::Site;
use super::graph::{Event, Graph, Location, Node, ObjectId, Rule};
use super::offsets::Offsets;
use super::{Detail, Object, values, wrappers};
use crate::library::{self, Allocator};

/// The nodes of a defined function.
#[derive(Clone)]
pub(super) struct Frame {
    /// The node of the first parameter. Those of the others, of the result and of variable arguments follow.
    first: u32,
    pub param_count: u32,
    /// For a private variable, this is the node of its content.
    pub insts: Box<[Option<Node>]>,
}

impl Frame {
    pub fn param(&self, position: usize) -> Node {
        Node(self.first + (position as u32).min(self.param_count))
    }

    pub fn variable_arguments(&self) -> Node {
        Node(self.first + self.param_count)
    }

    pub fn result(&self) -> Node {
        Node(self.first + self.param_count + 1)
    }
}

pub(super) struct Solver<'m> {
    pub module: &'m Module,
    pub graph: Graph,
    /// The bytes of a pointer. Nothing smaller holds an address.
    pub word: u64,
    pub frames: SecondaryMap<Global, Option<Frame>>,
    pub sites: Vec<Site>,
    pub wrappers: HashMap<Global, Vec<Inst>>,
    pub objects: HashMap<Object, ObjectId>,
    pub globals: SecondaryMap<Global, Option<ObjectId>>,
    pub constants: HashMap<Value, Node>,
    pub exposed: HashSet<Global>,
}

impl<'m> Solver<'m> {
    pub fn solve(module: &'m Module, detail: Detail) -> Self {
        let word = module.size_of(Type::PTR).expect("a pointer has a size");
        let mut solver = Self {
            module,
            graph: Graph::new(detail, word),
            word,
            frames: SecondaryMap::with_capacity(module.global_bound()),
            sites: Vec::new(),
            wrappers: wrappers::find(module),
            objects: HashMap::default(),
            globals: SecondaryMap::with_capacity(module.global_bound()),
            constants: HashMap::default(),
            exposed: HashSet::default(),
        };
        solver.declare_globals(detail);
        solver.read_initializers();
        for (function, body) in module.bodies() {
            solver.read_body(function, body);
        }
        solver.graph.mark_callees();
        solver.open_to_the_outside();
        while let Some(event) = solver.graph.next_event() {
            match event {
                Event::Called { site, function } => solver.bind_if_fitting(site, function),
                Event::CalledUnknown { site } => solver.bind_unknown(site),
                Event::Exposed(function) => solver.expose(function),
            }
        }
        solver
    }

    fn declare_globals(&mut self, detail: Detail) {
        let module = self.module;
        for (global, data) in module.globals() {
            if let Some(body) = module.body(global) {
                let (first, param_count) = (self.graph.node().0, body.params.len() as u32);
                for _ in 0..=param_count {
                    self.graph.node();
                }
                self.frames[global] = Some(Frame { first, param_count, insts: Box::default() });
            }
            let is_constant = match &data.kind {
                GlobalKind::Function(_) => true,
                GlobalKind::Variable(variable) => variable.constant,
                GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => continue,
            };
            // A string leads to no function.
            let initializer = data.variable().and_then(|variable| module.constants.get(variable.initializer?));
            if detail == Detail::Calls && is_constant && initializer.is_some_and(|it| it.kind.operands().is_empty()) {
                continue;
            }
            let size = data.variable().and_then(|variable| variable.initializer).and(module.size_of(data.content));
            let object = self.graph.object(Some(Object::Global(global)), size);
            self.globals[global] = Some(object);
            let object = self.graph.data_mut(object);
            (object.function, object.is_constant) = (data.function().map(|_| global), is_constant);
        }
    }

    fn read_initializers(&mut self) {
        for (global, data) in self.module.globals() {
            let Some((object, initializer)) = self.globals[global].zip(data.variable().and_then(|it| it.initializer))
            else {
                continue;
            };
            let mut entries = Vec::new();
            self.flatten(initializer, 0, &mut entries);
            for &(offset, location) in &entries {
                let word = self.graph.word(object, offset);
                self.graph.insert(word, location);
            }
            if self.is_vtable(global, &entries) {
                self.graph.data_mut(object).vtable = Some(entries);
            }
        }
    }

    /// rustc's have a destructor, a size and an alignment before their methods.
    fn is_vtable(&self, global: Global, entries: &[(i32, Location)]) -> bool {
        let (data, word) = (&self.module[global], self.word as i32);
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| data.name().starts_with(prefix.as_bytes()));
        let is_slot = |&(offset, entry): &(i32, Location)| {
            (offset == 0 || offset >= 3 * word) && self.graph.data(self.graph.parts(entry).0).function.is_some()
        };
        let is_rusts = || self.module.size_of(data.content) >= Some(3 * self.word) && entries.iter().all(is_slot);
        data.variable().is_some_and(|variable| variable.constant)
            && entries.iter().all(|&(offset, _)| offset % word == 0)
            && (starts(&["_ZTV", "_ZTC", "??_7", "vtable."]) || starts(&["anon."]) && is_rusts())
    }

    /// Lists each address in a constant, with where it lies.
    fn flatten(&mut self, constant: Value, offset: u64, entries: &mut Vec<(i32, Location)>) {
        let module = self.module;
        match module.constants.get(constant).map(|data| (data.ty, &data.kind)) {
            Some((ty, ConstKind::Aggregate(members))) => {
                let offsets = module.layout(ty).map_or(&[][..], |layout| &layout.offsets);
                let stride =
                    members.first().and_then(|&first| module.size_of(module.constant_type(first))).unwrap_or(0);
                for (index, &member) in members.iter().enumerate() {
                    let own = offsets.get(index).copied().unwrap_or(stride.saturating_mul(index as u64));
                    self.flatten(member, offset.saturating_add(own), entries);
                }
            }
            Some((ty, &ConstKind::Splat(lane))) => {
                for index in 0..module.size_of(ty).unwrap_or(0).min(1 << 16) / self.word {
                    self.flatten(lane, offset.saturating_add(index * self.word), entries);
                }
            }
            _ => {
                entries.extend(self.addresses(constant).into_iter().map(|it| (offset.min(i32::MAX as u64) as i32, it)))
            }
        }
    }

    fn addresses(&mut self, constant: Value) -> SmallVec<Location, 1> {
        let locate = |address: Option<(Global, Offsets)>| match address {
            Some((global, offsets)) => self.globals[global].map(|object| self.graph.location(object, offsets)),
            None => Some(Location::UNKNOWN),
        };
        values::constant_addresses(self.module, constant).into_iter().filter_map(locate).collect()
    }

    pub fn constant(&mut self, constant: Value) -> Node {
        let is_plain = |kind: &ConstKind| kind.operands().is_empty() && kind.global().is_none();
        if self.module.constants.get(constant).is_some_and(|data| is_plain(&data.kind)) {
            return Node::EMPTY;
        } else if let Some(&known) = self.constants.get(&constant) {
            return known;
        }
        let addresses = self.addresses(constant);
        let node = if addresses.is_empty() { Node::EMPTY } else { self.graph.node() };
        for location in addresses {
            self.graph.insert(node, location);
        }
        self.constants.insert(constant, node);
        node
    }

    /// Puts the start of a stack or heap object into a node.
    pub fn allocate(&mut self, object: Object, size: Option<u64>, to: Node) {
        let id = *self.objects.entry(object).or_insert_with(|| self.graph.object(Some(object), size));
        let start = self.graph.location(id, Offsets::ZERO);
        self.graph.insert(to, start);
    }

    pub fn moved(&mut self, from: Node, by: Offsets) -> Node {
        if by == Offsets::ZERO || from == Node::EMPTY {
            return from;
        }
        let to = self.graph.node();
        self.graph.add(from, Rule::Move { by, to });
        to
    }

    /// Whether code out of sight may name the module's symbols: it has no `main`, or calls what no system library has.
    fn is_part_of_more(&self) -> bool {
        let module = self.module;
        let is_foreign = |(_, data): (Global, &pointee_ir::GlobalData)| {
            let name = data.name();
            let takes_addresses = || module.types[data.content].parts().any(|part| module.types.is_pointer(part));
            let is_system = data.is_reserved()
                || name.starts_with(b"__")
                || ["_ZNSt", "_ZNKSt", "_ZSt", "_ZNS", "_ZNKS", "_Zd", "_Unwind_"]
                    .iter()
                    .any(|start| name.starts_with(start.as_bytes()))
                || library::effects(name).is_some()
                || Allocator::named(name).is_some();
            let is_mathematical =
                module.types[data.content].parts().any(|part| module.types.float_kind(part).is_some())
                    && !takes_addresses();
            data.function().is_some() && data.is_declaration() && !is_system && !is_mathematical
        };
        module.find("main").and_then(|main| module.body(main)).is_none() || module.globals().any(is_foreign)
    }

    fn open_to_the_outside(&mut self) {
        let (module, is_open) = (self.module, self.is_part_of_more());
        for (global, data) in module.globals() {
            let is_named_outside = is_open && !data.linkage.is_local() || data.name() == "main";
            match &data.kind {
                &GlobalKind::IFunc { resolver } => {
                    library::named_function(module, resolver).into_iter().for_each(|it| self.expose(it))
                }
                _ if let Some(function) = library::named_function(module, global.into()) => {
                    // The library calls the program's own `malloc` or `operator new`.
                    if is_named_outside
                        || Allocator::named(data.name()).is_some()
                        || library::effects(data.name()).is_some() && !data.linkage.is_local()
                    {
                        self.expose(function);
                    }
                }
                // Other code stores a vtable's address as this module's constructors do.
                _ if is_named_outside
                    && let Some(object) = self.globals[global]
                    && let Some(entries) = &self.graph.data(object).vtable =>
                {
                    let is_function = |entry| self.graph.data(self.graph.parts(entry).0).function.is_some();
                    // Itanium's address points follow the pointers to `type_info`.
                    let points = entries
                        .iter()
                        .filter(|&&(_, entry)| !is_function(entry))
                        .map(|&(offset, _)| i64::from(offset) + self.word as i64);
                    let first = if data.name().starts_with(b"_ZT") { 2 * self.word as i64 } else { 0 };
                    for point in points.chain([first]).collect::<Vec<_>>() {
                        let location = self.graph.location(object, Offsets::exactly(point));
                        self.graph.insert(Node::UNSEEN, location);
                    }
                }
                _ if is_named_outside
                    || data.is_declaration()
                    || data.linkage == Linkage::Appending
                    || !data.section.is_empty() =>
                {
                    let address = self.constant(global.into());
                    self.graph.copy(address, Node::UNSEEN);
                }
                _ => {}
            }
        }
    }

    /// Lets code out of sight call a function.
    fn expose(&mut self, function: Global) {
        let Some(frame) = self.frames[function].as_ref().filter(|_| self.exposed.insert(function)) else { return };
        let module = self.module;
        let params = &module.body(function).expect("it has a frame").params;
        for position in 0..=params.len() {
            if params.values().nth(position).is_none_or(|&ty| module.size_of(ty).is_none_or(|size| size >= self.word)) {
                self.graph.insert(frame.param(position), Location::UNKNOWN);
            }
        }
        self.graph.copy(frame.result(), Node::UNSEEN);
    }
}
