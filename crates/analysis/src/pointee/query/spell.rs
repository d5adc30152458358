//! Spells types in source terms.

use pointee_ir::debug::dwarf::*;
use pointee_ir::{Field, FloatKind, Module, Node, NodeKind, Type, TypeKind};

use super::Slot;
use crate::pointee::Pointees;
use crate::pointee::sources::debug_types::signature;
use crate::pointee::table::{Keyword, Origin, Term, Var};

/// Parts of a type past this many are left out. Debug info can share them, and so spell out exponentially.
const MOST_PARTS: u32 = 128;

/// Builds a C declarator from the inside out.
#[derive(Default)]
struct Declarator(String);

impl Declarator {
    fn prefixed(self, prefix: &str) -> Self {
        Self(format!("{prefix}{}", self.0))
    }

    fn suffixed(self, suffix: &str) -> Self {
        Self(if self.0.starts_with(['*', '&']) { format!("({}){suffix}", self.0) } else { self.0 + suffix })
    }

    fn of(self, base: &str) -> String {
        let space = if self.0.is_empty() || self.0.starts_with('[') { "" } else { " " };
        format!("{base}{space}{}", self.0.trim_end())
    }
}

fn parameter_list(mut params: Vec<String>, variadic: bool) -> String {
    params.extend(variadic.then(|| "...".into()));
    format!("({})", if params.is_empty() { "void".into() } else { params.join(", ") })
}

impl Pointees {
    /// A slot's type as the source would write it, such as `struct node *`. Integers are `i32` and the like unless
    /// debug info gives their sign.
    pub fn spell(&self, module: &Module, slot: Slot) -> Option<String> {
        let (ty, source, is_void) = self.slot(module, slot)?.spelling_key;
        let (mut pointer, mut declarator) = (ty, Declarator::default());
        while let TypeKind::Array { element, length } = module.types[pointer] {
            (pointer, declarator) = (element, declarator.suffixed(&format!("[{length}]")));
        }
        Some(match source.and_then(|source| module.metadata.node(source)) {
            Some(source) => self.declare_source(module, Some(source), declarator.prefixed("*"), &mut { MOST_PARTS }),
            None => self.declare(module, pointer, declarator, is_void),
        })
    }

    /// A typed or opaque type in source terms. `i8*` is `void *`, which is all that it promises.
    pub fn spell_type(&self, module: &Module, ty: Type) -> String {
        self.declare(module, ty, Declarator::default(), ty == Type::I8_PTR)
    }

    pub(in crate::pointee) fn spell_pointer(&self, module: &Module, var: Var) -> String {
        self.declare(module, self.typed.pointee(var), Declarator("*".into()), self.ends_in_void(var))
    }

    /// Whether a variable's pointers lead to something unknown, rather than to bytes.
    pub(super) fn ends_in_void(&self, var: Var) -> bool {
        let terms =
            std::iter::successors(Some(self.table.term(var)), |term| Some(self.table.term((*term)?.pointee()?)));
        !matches!(terms.take(8).last().flatten().map(|term| self.table.element(term)), Some(Term::Scalar(_)))
    }

    /// A term in source terms, whether or not it has a type.
    pub(super) fn spell_term(&self, module: &Module, term: Term) -> String {
        self.declare_term(module, term, Declarator::default(), &mut 24)
    }

    pub(super) fn spell_pointer_to(&self, module: &Module, term: Term) -> String {
        self.declare_term(module, term, Declarator("*".into()), &mut 24)
    }

    fn declare_term(&self, module: &Module, term: Term, declarator: Declarator, budget: &mut u32) -> String {
        let table = &self.table;
        *budget = budget.saturating_sub(1);
        match term {
            Term::Scalar(ty) => self.declare(module, ty, declarator, false),
            Term::Record(record) if let Some(ty) = self.typed.record(table, record).or(table[record].ir) => {
                self.declare(module, ty, declarator, false)
            }
            Term::Record(record) => declarator.of(&self.record_name(record, None)),
            _ if *budget == 0 => declarator.of("void"),
            Term::Void => declarator.of("void"),
            Term::Pointer { to, .. } => {
                self.declare_term(module, table.term(to).unwrap_or(Term::Void), declarator.prefixed("*"), budget)
            }
            Term::Array { element, length } => {
                self.declare_term(module, table[element], declarator.suffixed(&format!("[{length}]")), budget)
            }
            Term::Function { result, variadic, .. } => {
                let params = table.signature(term)[1..]
                    .iter()
                    .map(|&it| self.declare_term(module, it, Declarator::default(), budget));
                let params = parameter_list(params.collect(), variadic);
                self.declare_term(module, table[result], declarator.suffixed(&params), budget)
            }
        }
    }

    fn record_name(&self, record: crate::pointee::table::RecordId, ir_name: Option<&pointee_ir::BString>) -> String {
        let record = &self.table[record];
        // C++ needs no keyword, and a mangled name does not say which it is.
        let keyword = match record.keyword {
            _ if record.name.contains(&b':') || record.name.contains(&b'<') => Keyword::None,
            Keyword::Class => Keyword::None,
            keyword => keyword,
        };
        match (ir_name, keyword) {
            (Some(name), _) if record.name.is_empty() => format!("%{name}"),
            _ if record.name.is_empty() => {
                if record.origin == Origin::Shape { "%shape" } else { "struct {...}" }.into()
            }
            (_, Keyword::None) => record.name.to_string(),
            _ => format!("{} {}", keyword.word(), record.name),
        }
    }

    fn declare(&self, module: &Module, ty: Type, declarator: Declarator, is_void: bool) -> String {
        let spell_all = |types: &[Type]| {
            types
                .iter()
                .map(|&ty| self.declare(module, ty, Declarator::default(), ty == Type::I8_PTR))
                .collect::<Vec<_>>()
        };
        match &module.types[ty] {
            TypeKind::Pointer { pointee, .. } => {
                self.declare(module, pointee.unwrap_or(Type::VOID), declarator.prefixed("*"), is_void)
            }
            TypeKind::Array { element, length } => {
                self.declare(module, *element, declarator.suffixed(&format!("[{length}]")), false)
            }
            TypeKind::Function(signature) => {
                let params = parameter_list(spell_all(&signature.params), signature.variadic);
                self.declare(module, signature.result, declarator.suffixed(&params), signature.result == Type::I8_PTR)
            }
            TypeKind::Struct(body) => declarator.of(&format!("struct {{ {} }}", spell_all(&body.fields).join("; "))),
            TypeKind::Named(named) => match self.typed.record_of.get(&ty).copied().or(self.table.record_of(ty)) {
                Some(record) => declarator.of(&self.record_name(record, Some(&named.name))),
                None => declarator.of(&format!("%{}", named.name)),
            },
            TypeKind::Int(8) => declarator.of(if is_void { "void" } else { "char" }),
            TypeKind::Int(1) => declarator.of("bool"),
            TypeKind::Float(FloatKind::X86Fp80) => declarator.of("long double"),
            _ => declarator.of(&pointee_text::spell_type(module, ty).to_string()),
        }
    }

    /// A type of the debug info as it was written.
    pub(super) fn spell_source(&self, module: &Module, ty: Option<Node>) -> String {
        self.declare_source(module, ty, Declarator::default(), &mut { MOST_PARTS })
    }

    #[allow(non_upper_case_globals, reason = "DWARF's names")]
    fn declare_source(&self, module: &Module, ty: Option<Node>, declarator: Declarator, budget: &mut u32) -> String {
        *budget = budget.saturating_sub(1);
        let Some(node) = ty.filter(|_| *budget > 0) else { return declarator.of("void") };
        let (base, name) = (node.node(Field::BaseType), node.text(Field::Name));
        let is_pointer = |node: Node| node.number(Field::Tag) == DW_TAG_pointer_type;
        let mut around = |declarator| self.declare_source(module, base, declarator, budget);
        match node.number(Field::Tag) {
            _ if node.kind == NodeKind::SubroutineType => {
                let mut parts = signature(module, node);
                let result = parts.next().flatten();
                let mut spell = |param: Option<Node>| match param {
                    Some(_) => self.declare_source(module, param, Declarator::default(), budget),
                    None => "...".into(),
                };
                let params = parameter_list(parts.map(&mut spell).collect(), false);
                self.declare_source(module, result, declarator.suffixed(&params), budget)
            }
            DW_TAG_pointer_type if name.is_empty() => around(declarator.prefixed("*")),
            DW_TAG_reference_type => around(declarator.prefixed("&")),
            DW_TAG_rvalue_reference_type => around(declarator.prefixed("&&")),
            DW_TAG_const_type if base.is_some_and(is_pointer) => around(declarator.prefixed("const ")),
            DW_TAG_const_type => format!("const {}", around(declarator)),
            DW_TAG_volatile_type | DW_TAG_restrict_type | DW_TAG_atomic_type => around(declarator),
            // A template's `value_type` tells less than what it stands for.
            DW_TAG_typedef
                if node
                    .node(Field::Scope)
                    .is_some_and(|scope| scope.kind != NodeKind::Namespace && scope.kind != NodeKind::File) =>
            {
                around(declarator)
            }
            DW_TAG_array_type => {
                let count = |range: Node| {
                    range.value(Field::Count).and_then(|count| module.as_signed(count)).filter(|&count| count >= 0)
                };
                let bounds = node
                    .list(Field::Elements)
                    .map(|range| format!("[{}]", count(range).map_or(String::new(), |it| it.to_string())));
                around(declarator.suffixed(&bounds.collect::<String>()))
            }
            _ if let Some(record) =
                self.debug.get(node.id).and_then(Term::record).filter(|_| node.kind == NodeKind::CompositeType) =>
            {
                self.declare_term(module, Term::Record(record), declarator, budget)
            }
            _ if name.is_empty() => around(declarator),
            _ => declarator.of(&name.to_string()),
        }
    }
}
