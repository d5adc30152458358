//! Attaches the recovered types to an opaque module as `!pointee` metadata. `docs/formats.md` describes it.

use foldhash::{HashMap, HashSet};
use pointee_analysis::pointee::{Confidence, Evidence, Pointees, Slot};
use pointee_ir::{
    Attachment, AttachmentKind, BString, ConstKind, Global, Inst, Md, Metadata, Module, NodeKind, StructBody, Type,
    TypeKind, Word,
};
use rayon::prelude::*;

use crate::{Action, Outcome, Whole, link};

const KIND: &[u8] = b"pointee";

/// The version of the format. It changes when an operand is removed or changes its meaning.
const VERSION: i64 = 1;

/// The typed type of a value, with its grounds.
type Answer = (Type, Evidence, Confidence);

/// Annotates every function, global variable and instruction that has a pointer, in place of any earlier annotation.
pub fn annotate(module: &mut Module, pointees: &Pointees, outcome: &mut Outcome) {
    let answer = |slot| pointees.slot(module, slot).map(|it| (it.ty, it.evidence, it.confidence));
    // The slot of an `alloca` is what it holds, but the instruction is its address.
    let of_inst = |slot| {
        let Slot::Inst(function, inst) = slot else { return None };
        answer(slot).map(|(_, evidence, confidence)| {
            (inst, (pointees.value(module, function, inst.into()), evidence, confidence))
        })
    };
    let in_bodies: Vec<Vec<(Inst, Answer)>> = module
        .par_bodies()
        .map(|(function, _)| pointees.slots(module, function).filter_map(of_inst).collect())
        .collect();

    let mut encoder = Encoder::new(module, pointees);
    let mut on_globals = Vec::new();
    for (global, data) in module.globals().filter(|(_, data)| !data.is_reserved()) {
        let node = match module.types.signature(data.content).filter(|_| data.function().is_some()) {
            Some(signature) => {
                let params = (0..signature.params.len() as u32).map(|index| Slot::Param(global, index));
                encoder.signature([Slot::Result(global)].into_iter().chain(params).map(answer).collect())
            }
            None => data.variable().and_then(|_| answer(Slot::Global(global))).map(|answer| encoder.answer(answer)),
        };
        on_globals.extend(node.map(|node| (global, node)));
    }
    let mut encode =
        |answers: Vec<(Inst, Answer)>| answers.into_iter().map(|(inst, it)| (inst, encoder.answer(it))).collect();
    let on_insts: HashMap<Global, Vec<(Inst, Md)>> =
        module.bodies().zip(in_bodies).map(|((function, _), answers)| (function, encode(answers))).collect();
    let (nodes, new_structs) = encoder.finish();
    module.metadata.merge(&nodes);
    module.structs.extend(new_structs);

    let kind = module.attachment_kind(KIND);
    for &(global, node) in &on_globals {
        module[global].attachments = with(&module[global].attachments, kind, node);
    }
    module.edit_bodies(|_, function, body| {
        for &(inst, node) in &on_insts[&function] {
            body.set_attachments(inst, &with(body.attachments(inst), kind, node));
        }
    });
    conclude(module, on_globals.len(), on_insts.values().map(Vec::len).sum(), outcome);
}

/// Copies the annotations of a whole program into one of its units.
pub fn annotate_unit(module: &mut Module, index: usize, whole: &Whole, outcome: &mut Outcome) {
    let (from, origin) = (&whole.module, &whole.origins[index]);
    let (their_kind, kind) = (from.attachment_kind(KIND), module.attachment_kind(KIND));
    let mut importer = whole.importer(index, module);
    let mut on_globals = Vec::new();
    let mut on_insts = Vec::new();
    for (global, _) in module.globals() {
        let symbol = origin.symbols[global].expect("every global has a counterpart");
        on_globals.extend(Attachment::find(&from[symbol].attachments, their_kind).map(|node| (global, node)));
        if let Some(body) = origin.definitions[global].and_then(|counterpart| from.body(counterpart)) {
            on_insts.extend(body.insts().filter_map(|inst| Some((global, inst, body.attachment(inst, their_kind)?))));
        }
    }
    let nodes = on_globals.iter_mut().map(|(_, node)| node).chain(on_insts.iter_mut().map(|(.., node)| node));
    link::import_nodes(module, &from.metadata, &mut importer, nodes);
    let own: HashSet<_> = module.structs.iter().copied().collect();
    let added: Vec<_> = importer.finish(module).into_iter().filter(|ty| !own.contains(ty)).collect();
    module.structs.extend(added);

    for &(global, node) in &on_globals {
        module[global].attachments = with(&module[global].attachments, kind, node);
    }
    for &(function, inst, node) in &on_insts {
        let body = module.body_mut(function).expect("its counterpart has a body");
        body.set_attachments(inst, &with(body.attachments(inst), kind, node));
    }
    conclude(module, on_globals.len(), on_insts.len(), outcome);
}

fn conclude(module: &mut Module, globals: usize, insts: usize, outcome: &mut Outcome) {
    let version = module.metadata.add_value(module.int(Type::I32, VERSION));
    *module.named_nodes_mut("pointee.version") = vec![module.metadata.add_tuple([version])];
    outcome.count(Action::Added.phrase("an annotation to a global"), globals);
    outcome.count(Action::Added.phrase("an annotation to an instruction"), insts);
}

fn with(attachments: &[Attachment], kind: AttachmentKind, node: Md) -> Vec<Attachment> {
    attachments.iter().copied().filter(|other| other.kind != kind).chain([Attachment { kind, node }]).collect()
}

/// Makes each node once.
struct Encoder<'a> {
    module: &'a Module,
    pointees: &'a Pointees,
    nodes: Metadata,
    strings: HashMap<&'static str, Md>,
    answers: HashMap<Answer, Md>,
    types: HashMap<Type, Md>,
    /// Types whose nodes are reserved. Structs refer to each other without limit, hence a list and no recursion.
    pending: Vec<(Type, Md)>,
    /// The opaque twins of the structs that were rebuilt, which the module lacks.
    rebuilt: HashMap<Type, Type>,
}

impl<'a> Encoder<'a> {
    fn new(module: &'a Module, pointees: &'a Pointees) -> Self {
        let names: HashSet<&BString> =
            module.structs.iter().filter_map(|&ty| Some(&module.types.named(ty)?.name)).collect();
        let declare = |&ty: &Type| {
            let name = &module.types.named(ty).filter(|_| pointees.opaque(module, ty).is_none())?.name;
            Some((
                ty,
                module.types.declare_struct(if names.contains(name) { BString::default() } else { name.clone() }),
            ))
        };
        Self {
            module,
            pointees,
            nodes: module.metadata.fork(),
            strings: HashMap::default(),
            answers: HashMap::default(),
            types: HashMap::default(),
            pending: Vec::new(),
            rebuilt: pointees.structs().iter().filter_map(declare).collect(),
        }
    }

    fn string(&mut self, text: &'static str) -> Md {
        *self.strings.entry(text).or_insert_with(|| self.nodes.add_string(text))
    }

    /// `!{result, parameter…}`, unless none of them is a pointer.
    fn signature(&mut self, answers: Vec<Option<Answer>>) -> Option<Md> {
        let nodes: Vec<_> = answers.into_iter().map(|answer| answer.map(|answer| self.answer(answer))).collect();
        nodes.iter().any(Option::is_some).then(|| self.nodes.add_tuple(nodes))
    }

    /// `!{type, !"evidence", !"confidence"}`
    fn answer(&mut self, answer @ (ty, evidence, confidence): Answer) -> Md {
        self.answers.get(&answer).copied().unwrap_or_else(|| {
            let operands = [self.ty(ty), self.string(evidence.keyword()), self.string(confidence.keyword())];
            *self.answers.entry(answer).or_insert(self.nodes.add_tuple(operands))
        })
    }

    fn ty(&mut self, ty: Type) -> Md {
        *self.types.entry(ty).or_insert_with(|| {
            let node = self.nodes.reserve();
            self.pending.push((ty, node));
            node
        })
    }

    /// The type that stands for a typed one in the module.
    fn opaque(&self, ty: Type) -> Type {
        let types = &self.module.types;
        match &types[ty] {
            TypeKind::Named(_) => {
                self.pointees.opaque(self.module, ty).or_else(|| self.rebuilt.get(&ty).copied()).unwrap_or(ty)
            }
            &TypeKind::Pointer { space, .. } => types.opaque_pointer(space),
            kind => types.intern(kind.map_parts(|part| self.opaque(part))),
        }
    }

    /// Defines `!{!"kind", !"spelling", T poison, part…}` for each type. Returns the nodes and the structs to add.
    fn finish(mut self) -> (Metadata, Vec<Type>) {
        let (module, mut new_structs) = (self.module, Vec::new());
        while let Some((ty, node)) = self.pending.pop() {
            let (kind, body) = (&module.types[ty], module.types.struct_body(ty));
            if let Some(&twin) = self.rebuilt.get(&ty) {
                new_structs.push(twin);
                if let Some(StructBody { fields, packed }) = body {
                    let fields = fields.iter().map(|&field| self.opaque(field)).collect();
                    module.types.define_struct(twin, StructBody { fields, packed: *packed });
                }
            }
            let word = match kind {
                TypeKind::Pointer { .. } => "pointer",
                TypeKind::Array { .. } => "array",
                TypeKind::Vector { .. } => "vector",
                TypeKind::Struct(_) | TypeKind::Named(_) => "struct",
                TypeKind::Function(signature) if signature.variadic => "variadic",
                TypeKind::Function(_) => "function",
                _ => "scalar",
            };
            let has_values = module.layout(ty).is_some();
            let example = has_values.then(|| module.constants.intern(self.opaque(ty), ConstKind::Poison));
            let mut words: Vec<Word> = vec![
                self.string(word).into(),
                self.nodes.add_string(self.pointees.spell_type(module, ty)).into(),
                example.map(|example| self.nodes.add_value(example)).into(),
            ];
            let parts: Vec<_> = body.map_or_else(|| kind.parts().collect(), |body| body.fields.to_vec());
            words.extend(parts.into_iter().map(|part| Word::from(self.ty(part))));
            self.nodes.define_list(node, NodeKind::Tuple, matches!(kind, TypeKind::Named(_)), &words);
        }
        (self.nodes, new_structs)
    }
}
