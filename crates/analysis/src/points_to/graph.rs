//! The constraints, and the sets that grow under them.
//!
//! A node has a set of locations. Sets are bounded: when one would grow too large, its objects *escape* and it gets
//! [`Location::UNKNOWN`], which stands for every object that has escaped. So a node changes only a few times, and no
//! cycle needs collapsing. Objects that code out of sight can reach escape in the same way.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use pointee_ir::Global;
use smallvec::SmallVec;

use super::offsets::{Offsets, gcd};
use super::{Detail, Object};

/// A value or a cell of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Node(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct ObjectId(pub u32);

/// Some offsets in an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Location(u32);

impl Node {
    /// It has no location, and keeps none.
    pub const EMPTY: Self = Self(0);
    /// It has `UNKNOWN`, and what flows into it escapes.
    pub const UNSEEN: Self = Self(1);
}

impl Location {
    pub const UNKNOWN: Self = Self(0);
}

impl ObjectId {
    const UNKNOWN: Self = Self(0);
    /// A location in this stands for what the escaped vtables hold at its offsets.
    pub const SLOTS: Self = Self(1);
}

/// What follows from each location of a node.
#[derive(Clone, Copy)]
pub(super) enum Rule {
    Copy { to: Node },
    Move { by: Offsets, to: Node },
    Load { at: Offsets, to: Node },
    Store { at: Offsets, from: Node },
    Call { site: u32 },
}

#[derive(Default)]
struct NodeData {
    set: SmallVec<Location, 4>,
    /// How many of the set's locations the rules have seen.
    done: u16,
    functions: u16,
    /// One more than the position of its newest rule, or 0.
    rules: u32,
    has_unknown: bool,
    is_queued: bool,
    /// Whether it may be called without passing through memory.
    is_callee: bool,
}

pub(super) struct ObjectData {
    /// None for the two objects that stand for others.
    pub object: Option<Object>,
    pub function: Option<Global>,
    pub size: Option<u64>,
    pub is_constant: bool,
    /// For a vtable, what each of its offsets holds.
    pub vtable: Option<Vec<(i32, Location)>>,
    pub has_escaped: bool,
    start: Location,
    /// The node for each word that is accessed by itself.
    words: Vec<(i32, Node)>,
    ranges: Vec<Range>,
}

/// Words that are accessed together, as the elements of an array are. Flow through them must not join the words.
#[derive(Clone, Copy)]
struct Range {
    offsets: Offsets,
    stored: Node,
    loaded: Node,
}

/// What the graph has found, and needs the module for.
pub(super) enum Event {
    Called {
        site: u32,
        function: Global,
    },
    CalledUnknown {
        site: u32,
    },
    /// Code out of sight may call a function.
    Exposed(Global),
}

pub(super) struct Graph {
    detail: Detail,
    word: i32,
    nodes: Vec<NodeData>,
    /// Each with the link to the next rule of its node.
    rules: Vec<(Rule, u32)>,
    pub objects: Vec<ObjectData>,
    locations: Vec<(ObjectId, Offsets)>,
    location_ids: HashMap<(ObjectId, Offsets), Location>,
    words: HashMap<(ObjectId, i32), Node>,
    memory_edges: HashSet<(Node, Node)>,
    /// The places in vtables, and in `SLOTS`, that have escaped.
    pub escaped_vtables: HashSet<Location>,
    escaping: Vec<Location>,
    queue: VecDeque<Node>,
    events: Vec<Event>,
}

impl Graph {
    pub fn new(detail: Detail, word: u64) -> Self {
        let mut graph = Self {
            detail,
            word: word.clamp(1, 64) as i32,
            nodes: vec![NodeData::default(), NodeData::default()],
            rules: Vec::new(),
            objects: Vec::new(),
            locations: Vec::new(),
            location_ids: HashMap::default(),
            words: HashMap::default(),
            memory_edges: HashSet::default(),
            escaped_vtables: HashSet::default(),
            escaping: Vec::new(),
            queue: VecDeque::new(),
            events: Vec::new(),
        };
        for _ in [ObjectId::UNKNOWN, ObjectId::SLOTS] {
            graph.object(None, None);
        }
        graph.nodes[1] =
            NodeData { set: SmallVec::from([Location::UNKNOWN]), done: 1, has_unknown: true, ..NodeData::default() };
        graph
    }

    pub fn node(&mut self) -> Node {
        self.nodes.push(NodeData::default());
        Node(self.nodes.len() as u32 - 1)
    }

    pub fn object(&mut self, object: Option<Object>, size: Option<u64>) -> ObjectId {
        let (id, start) = (ObjectId(self.objects.len() as u32), Location(self.locations.len() as u32));
        self.locations.push((id, Offsets::ZERO));
        let (words, ranges) = (Vec::new(), Vec::new());
        self.objects.push(ObjectData {
            object,
            function: None,
            size,
            is_constant: false,
            vtable: None,
            has_escaped: false,
            start,
            words,
            ranges,
        });
        id
    }

    #[inline]
    pub fn data(&self, object: ObjectId) -> &ObjectData {
        &self.objects[object.0 as usize]
    }

    pub fn data_mut(&mut self, object: ObjectId) -> &mut ObjectData {
        &mut self.objects[object.0 as usize]
    }

    #[inline]
    pub fn parts(&self, location: Location) -> (ObjectId, Offsets) {
        self.locations[location.0 as usize]
    }

    pub fn set(&self, node: Node) -> &[Location] {
        &self.nodes[node.0 as usize].set
    }

    /// A function has one location, so that its address survives a tag bit.
    pub fn location(&mut self, object: ObjectId, offsets: Offsets) -> Location {
        let data = &self.objects[object.0 as usize];
        if offsets == Offsets::ZERO || data.function.is_some() || object == ObjectId::UNKNOWN {
            return data.start;
        }
        *self.location_ids.entry((object, offsets)).or_insert_with(|| {
            self.locations.push((object, offsets));
            Location(self.locations.len() as u32 - 1)
        })
    }

    /// Marks the nodes from which copies lead to a callee. Only a load into one of those reads a vtable's slot.
    pub fn mark_callees(&mut self) {
        let (mut copies, mut pending) = (Vec::new(), Vec::new());
        for (index, node) in self.nodes.iter().enumerate() {
            let mut link = node.rules;
            while let Some(&(rule, next)) = self.rules.get((link as usize).wrapping_sub(1)) {
                match rule {
                    Rule::Copy { to } => copies.push((to.0, index as u32)),
                    Rule::Call { .. } => pending.push(index as u32),
                    _ => {}
                }
                link = next;
            }
        }
        copies.sort_unstable();
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut self.nodes[node as usize].is_callee, true) {
                let first = copies.partition_point(|&(to, _)| to < node);
                pending.extend(copies[first..].iter().take_while(|&&(to, _)| to == node).map(|&(_, from)| from));
            }
        }
    }
}

/// Growing sets.
impl Graph {
    #[inline]
    pub fn insert(&mut self, node: Node, location: Location) {
        let data = &mut self.nodes[node.0 as usize];
        if location == Location::UNKNOWN {
            if data.has_unknown || node == Node::EMPTY {
                return;
            }
            data.has_unknown = true;
        } else if node == Node::UNSEEN {
            return self.escaping.push(location);
        } else if node == Node::EMPTY || data.set.contains(&location) {
            return;
        } else {
            let object = &self.objects[self.locations[location.0 as usize].0.0 as usize];
            let is_implied = object.has_escaped && object.vtable.is_none();
            if is_implied && data.has_unknown {
                return;
            }
            let (is_function, functions) = (object.function.is_some(), usize::from(data.functions));
            let is_full = if is_function {
                functions >= Detail::MOST_FUNCTIONS
            } else {
                data.set.len() - functions >= self.detail.most_locations()
            };
            let is_of_no_use = is_implied && !object.is_constant && !is_function && self.detail == Detail::Calls;
            if is_full || is_of_no_use {
                self.escaping.push(location);
                return self.insert(node, Location::UNKNOWN);
            }
            data.functions += u16::from(is_function);
        }
        data.set.push(location);
        if !std::mem::replace(&mut data.is_queued, true) {
            self.queue.push_back(node);
        }
    }

    pub fn add(&mut self, node: Node, rule: Rule) {
        if node == Node::EMPTY {
            return;
        }
        let data = &mut self.nodes[node.0 as usize];
        self.rules.push((rule, data.rules));
        data.rules = self.rules.len() as u32;
        for index in 0..usize::from(data.done) {
            self.apply(rule, self.nodes[node.0 as usize].set[index]);
        }
    }

    pub fn copy(&mut self, from: Node, to: Node) {
        if from != to && to != Node::EMPTY {
            self.add(from, Rule::Copy { to });
        }
    }

    /// As `copy`, for an edge that may be found many times.
    fn copy_once(&mut self, from: Node, to: Node) {
        if from == Node::UNSEEN {
            self.insert(to, Location::UNKNOWN);
        } else if self.memory_edges.insert((from, to)) {
            self.copy(from, to);
        }
    }

    /// Grows the sets until they hold or something needs the module.
    pub fn next_event(&mut self) -> Option<Event> {
        loop {
            if let Some(event) = self.events.pop() {
                return Some(event);
            } else if let Some(location) = self.escaping.pop() {
                self.escape(location);
                continue;
            }
            let node = self.queue.pop_front()?;
            let data = &mut self.nodes[node.0 as usize];
            let (mut link, new) = (data.rules, SmallVec::<_, 16>::from(&data.set[usize::from(data.done)..]));
            (data.done, data.is_queued) = (data.set.len() as u16, false);
            while let Some(&(rule, next)) = self.rules.get((link as usize).wrapping_sub(1)) {
                for &location in &new {
                    self.apply(rule, location);
                }
                link = next;
            }
        }
    }

    #[inline]
    fn apply(&mut self, rule: Rule, location: Location) {
        if let Rule::Copy { to } = rule {
            return self.insert(to, location);
        }
        let (object, offsets) = self.parts(location);
        let is_unknown = location == Location::UNKNOWN;
        match rule {
            Rule::Copy { .. } => unreachable!("it is done above"),
            Rule::Move { to, .. } if is_unknown || object == ObjectId::SLOTS => self.insert(to, location),
            Rule::Move { by, to } => {
                let moved = self.widened(to, object, offsets.plus(by));
                self.insert(to, moved);
            }
            Rule::Load { at, to } if is_unknown => {
                self.insert(to, Location::UNKNOWN);
                if self.nodes[to.0 as usize].is_callee {
                    let slot = self.location(ObjectId::SLOTS, at);
                    self.insert(to, slot);
                }
            }
            Rule::Load { at, to } => {
                if let Some(range) = self.range(object, offsets.plus(at)) {
                    self.copy_once(range.loaded, to);
                }
            }
            Rule::Store { from, .. } if is_unknown => self.copy_once(from, Node::UNSEEN),
            Rule::Store { .. } if self.data(object).is_constant => {}
            Rule::Store { at, from } => {
                if let Some(range) = self.range(object, offsets.plus(at)) {
                    self.copy_once(from, range.stored);
                }
            }
            Rule::Call { site } if is_unknown => self.events.push(Event::CalledUnknown { site }),
            Rule::Call { site } => {
                self.events.extend(self.data(object).function.map(|function| Event::Called { site, function }))
            }
        }
    }

    /// A pointer that a loop moves on gets all its offsets at once: after 0, 16 and 32, every multiple of 16.
    fn widened(&mut self, to: Node, object: ObjectId, offsets: Offsets) -> Location {
        const MOST_OFFSETS: usize = 3;
        let (mut count, mut stride) = (0, 0);
        for &known in self.set(to) {
            let (other, theirs) = self.parts(known);
            if other == object {
                if theirs == offsets {
                    return known;
                }
                (count, stride) = (count + 1, gcd(stride, gcd(theirs.stride, theirs.start.abs_diff(offsets.start))));
            }
        }
        self.location(object, if count < MOST_OFFSETS { offsets } else { offsets.repeated(stride) })
    }
}

/// Memory.
impl Graph {
    /// The nodes for an access of a word, unless there is no such memory.
    fn range(&mut self, object: ObjectId, offsets: Offsets) -> Option<Range> {
        let data = self.data(object);
        if data.function.is_some() || object == ObjectId::SLOTS {
            return None;
        } else if data.has_escaped && !data.is_constant {
            return Some(Range { offsets, stored: Node::UNSEEN, loaded: Node::UNSEEN });
        } else if !offsets.is_exact() {
            return Some(self.elements(object, offsets));
        } else if data.size.is_some_and(|size| !u64::try_from(offsets.start).is_ok_and(|start| start < size)) {
            return None;
        }
        let word = self.word(object, offsets.start);
        Some(Range { offsets, stored: word, loaded: word })
    }

    /// The node of the word that holds a byte.
    pub fn word(&mut self, object: ObjectId, offset: i32) -> Node {
        let start = offset.saturating_sub(offset.rem_euclid(self.word));
        if let Some(&known) = self.words.get(&(object, start)) {
            return known;
        }
        let node = self.node();
        self.words.insert((object, start), node);
        self.data_mut(object).words.push((start, node));
        for index in 0..self.data(object).ranges.len() {
            self.join_word(self.data(object).ranges[index], start, node);
        }
        node
    }

    fn elements(&mut self, object: ObjectId, offsets: Offsets) -> Range {
        const MOST_RANGES: usize = 32;
        let ranges = &self.data(object).ranges;
        if let Some(&known) = ranges.iter().find(|range| range.offsets == offsets) {
            return known;
        } else if ranges.len() >= MOST_RANGES && offsets != Offsets::ANY {
            return self.elements(object, Offsets::ANY);
        }
        let new = Range { offsets, stored: self.node(), loaded: self.node() };
        self.data_mut(object).ranges.push(new);
        for index in 0..self.data(object).words.len() {
            let (start, node) = self.data(object).words[index];
            self.join_word(new, start, node);
        }
        for index in 0..self.data(object).ranges.len() {
            let other = self.data(object).ranges[index];
            if offsets.overlaps(self.word as u64, other.offsets, self.word as u64) {
                self.copy_once(new.stored, other.loaded);
                self.copy_once(other.stored, new.loaded);
            }
        }
        new
    }

    fn join_word(&mut self, range: Range, start: i32, word: Node) {
        if range.offsets.overlaps(1, Offsets::exactly(start.into()), self.word as u64) {
            self.copy(range.stored, word);
            self.copy(word, range.loaded);
        }
    }

    /// Lets unknown code read and write an object. It may call what a vtable holds, but keeps that nowhere else.
    fn escape(&mut self, location: Location) {
        let (object, _) = self.parts(location);
        if object == ObjectId::SLOTS || self.data(object).vtable.is_some() {
            self.escaped_vtables.insert(location);
        }
        if object == ObjectId::SLOTS || std::mem::replace(&mut self.data_mut(object).has_escaped, true) {
            return;
        }
        let data = &self.objects[object.0 as usize];
        if let Some(function) = data.function {
            self.events.push(Event::Exposed(function));
        } else if let Some(entries) = &data.vtable {
            for &(_, entry) in entries {
                match self.data(self.parts(entry).0).function {
                    Some(function) => self.events.push(Event::Exposed(function)),
                    None => self.escaping.push(entry),
                }
            }
        } else {
            let (is_constant, all) = (data.is_constant, self.elements(object, Offsets::ANY));
            self.copy(all.loaded, Node::UNSEEN);
            if !is_constant {
                self.insert(all.stored, Location::UNKNOWN);
            }
        }
    }
}

/// Reading memory.
impl Graph {
    /// The nodes that hold what is stored at some offsets of an object.
    pub fn stored_at(&self, object: ObjectId, offsets: Offsets) -> impl Iterator<Item = Node> {
        let (data, word) = (self.data(object), self.word as u64);
        let words = data.words.iter().map(|&(start, node)| (Offsets::exactly(start.into()), node));
        let all = words.chain(data.ranges.iter().map(|range| (range.offsets, range.stored)));
        all.filter(move |&(stored, _)| offsets.overlaps(1, stored, word)).map(|(_, node)| node)
    }
}
