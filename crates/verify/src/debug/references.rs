//! What each field of each node may refer to.

use pointee_ir::{Field, Md, MdData, Metadata, NodeKind};

/// A set of node kinds, and of what else a reference may be.
#[derive(Clone, Copy)]
pub(super) struct Sorts(u64);

impl Sorts {
    const STRING: Self = Self(1 << 60);
    const CONSTANT: Self = Self(1 << 61);
    const NUMBER: Self = Self(1 << 62);
    const NULL: Self = Self(1 << 63);

    const fn of(kinds: &[NodeKind]) -> Self {
        match kinds {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u32).or(Self::of(rest)),
        }
    }

    const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline]
    pub fn admit(self, metadata: &Metadata, md: Option<Md>) -> bool {
        let sort = match md.map(|md| metadata.get(md)) {
            Some(MdData::Node(node)) => Self(1 << node.kind as u32),
            Some(MdData::String(_)) => Self::STRING,
            Some(MdData::Value(_)) => Self::CONSTANT,
            Some(MdData::Number(_)) => Self::NUMBER,
            Some(MdData::Pending) | None => Self::NULL,
        };
        self.0 & sort.0 != 0
    }
}

macro_rules! sorts {
    ($($kind:ident)|*) => {
        const { Sorts::of(&[$(NodeKind::$kind),*]) }
    };
}

pub(super) const LOCAL_SCOPE: Sorts = sorts!(Subprogram | LexicalBlock | LexicalBlockFile);
const TYPE: Sorts =
    sorts!(BasicType | DerivedType | CompositeType | SubroutineType | StringType | SubrangeType | FixedPointType);
const SCOPE: Sorts = sorts!(File | CompileUnit | Namespace | Module | CommonBlock).or(TYPE).or(LOCAL_SCOPE);
const COMPUTED: Sorts = sorts!(LocalVariable | GlobalVariable | Expression);
const BOUND: Sorts = COMPUTED.or(Sorts::CONSTANT);
const NOT_ENTITY: Sorts =
    sorts!(Tuple | Expression | Location | AssignId | GlobalVariableExpression | Macro | MacroFile);

/// What a field must refer to if it refers to anything.
pub(super) enum Target {
    Anything,
    One(Sorts),
    /// A tuple of these.
    List(Sorts),
}

#[inline]
pub(super) fn target(kind: NodeKind, field: Field) -> Target {
    use NodeKind as K;
    use Target::*;
    match (kind, field) {
        (K::Location | K::LexicalBlock | K::LexicalBlockFile | K::LocalVariable | K::Label, Field::Scope) => {
            One(LOCAL_SCOPE)
        }
        (
            K::LexicalBlock | K::LexicalBlockFile | K::Module | K::ImportedEntity | K::CommonBlock | K::SubrangeType,
            Field::File,
        ) => Anything,
        (K::Module | K::SubrangeType, Field::Scope) => Anything,
        (_, Field::Scope) => One(SCOPE),
        (_, Field::File) => One(sorts!(File)),
        (_, Field::InlinedAt) => One(sorts!(Location)),
        (K::Subprogram, Field::Type) => One(sorts!(SubroutineType)),
        (K::LocalVariable, Field::Type) => One(Sorts(TYPE.0 & !sorts!(SubroutineType).0)),
        (K::Macro | K::MacroFile, Field::Type) => Anything,
        (_, Field::Type | Field::BaseType | Field::ContainingType | Field::VtableHolder) => One(TYPE),
        (K::DerivedType | K::CompositeType, Field::Size) => One(BOUND.or(Sorts::NUMBER)),
        (_, Field::Size) => One(Sorts::CONSTANT.or(Sorts::NUMBER)),
        (K::GenericSubrange, Field::Count | Field::LowerBound | Field::UpperBound | Field::Stride) => One(COMPUTED),
        (K::SubrangeType, Field::LowerBound | Field::UpperBound) => One(sorts!(DerivedType).or(BOUND)),
        (_, Field::Count | Field::LowerBound | Field::UpperBound | Field::Stride | Field::Bias) => One(BOUND),
        (K::CompositeType, Field::Discriminator) | (K::GlobalVariable, Field::Declaration) => One(sorts!(DerivedType)),
        (K::Subprogram, Field::Declaration) => One(sorts!(Subprogram)),
        (K::CommonBlock, Field::Declaration) | (_, Field::Var) => One(sorts!(GlobalVariable)),
        (_, Field::Expr) => One(sorts!(Expression)),
        (_, Field::Unit) => One(sorts!(CompileUnit)),
        (_, Field::Entity) => One(Sorts(!NOT_ENTITY.or(Sorts::STRING).or(Sorts::CONSTANT).0)),
        (K::CompositeType, Field::Elements) => One(sorts!(Tuple)),
        (K::CompositeType | K::Subprogram, Field::TemplateParams) => {
            List(sorts!(TemplateTypeParameter | TemplateValueParameter))
        }
        (_, Field::Types) => List(TYPE.or(Sorts::NULL)),
        (_, Field::ThrownTypes) => List(TYPE),
        (_, Field::RetainedTypes) => List(sorts!(Subprogram).or(TYPE)),
        (_, Field::RetainedNodes) => List(sorts!(LocalVariable | Label | ImportedEntity)),
        (_, Field::Enums) => List(sorts!(CompositeType)),
        (_, Field::Globals) => List(sorts!(GlobalVariableExpression)),
        (_, Field::Imports) => List(sorts!(ImportedEntity)),
        (_, Field::Macros | Field::Nodes) => List(sorts!(Macro | MacroFile)),
        _ => Anything,
    }
}

/// What the `extraData` of a derived type with a tag must be.
#[allow(non_upper_case_globals, reason = "spelled as in the text format")]
pub(super) fn extra_data(tag: u64) -> Option<Sorts> {
    use pointee_ir::debug::dwarf::*;
    match tag {
        DW_TAG_ptr_to_member_type => Some(TYPE),
        DW_TAG_template_alias => Some(sorts!(Tuple)),
        DW_TAG_inheritance | DW_TAG_member | DW_TAG_variable => {
            Some(sorts!(Tuple | ObjCProperty).or(Sorts::CONSTANT).or(Sorts::STRING))
        }
        _ => None,
    }
}
