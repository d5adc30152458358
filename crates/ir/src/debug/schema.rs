//! Each kind of node with its fields, in the order that text prints them.

use super::FieldType::{self, *};
use super::dwarf::*;
use super::flags::name_table::NAME_TABLE_KINDS;
use super::flags::{EMISSION_KINDS, FIXED_POINT_KINDS, FLAGS, SUBPROGRAM_FLAGS};
use super::{Field, FieldSpec};

const U32: FieldType = Unsigned(u32::MAX as u64);
const U64: FieldType = Unsigned(u64::MAX);
const LINE: FieldType = U32;
const COLUMN: FieldType = Unsigned(0xffff);
const TAG: FieldType = Named(TAGS, 0xffff);
const ENCODING: FieldType = Named(ENCODINGS, 0xff);
const LANGUAGE: FieldType = Named(LANGUAGES, 0xffff);
const DI_FLAGS: FieldType = Flags(FLAGS);

macro_rules! schema {
    ($($kind:ident = $keyword:literal $code:literal $(since $since:literal)? {
        $($field:ident: $ty:expr $(, $property:ident($($argument:expr)?))*;)*
    })*) => {
        vocabulary! {
            /// The kind of a metadata node.
            pub enum NodeKind {
                $($kind = $keyword $code $(since $since)?,)*
            }
        }

        static FIELDS: &[&[FieldSpec]] =
            &[$(&[$(FieldSpec::new(Field::$field, $ty)$(.$property($($argument)?))*),*]),*];
    };
}

schema! {
    Tuple = "" 3 {}
    Expression = "DIExpression" 29 {}
    Location = "DILocation" 7 {
        Line: LINE, at(1);
        Column: COLUMN, at(2);
        Scope: Node, never_null();
        InlinedAt: Node, at(4);
        IsImplicitCode: Bool, at(5), since(8);
        AtomGroup: U64, at(6), since(21);
        AtomRank: Unsigned(0xff), at(7), since(21);
    }
    DerivedType = "DIDerivedType" 17 {
        Tag: TAG, at(1), required();
        Name: Text, at(2);
        Scope: Node, at(5);
        File: Node, at(3);
        Line: LINE, at(4);
        BaseType: Node, at(6), required();
        Size: Size, at(7);
        Align: U32, at(8);
        Offset: Size, at(9);
        Flags: DI_FLAGS, at(10);
        ExtraData: Node, at(11);
        DwarfAddressSpace: U32, since(5), zero_counts();
        Annotations: Node, at(13), since(14);
        PtrAuthKey: Unsigned(7), since(19);
        PtrAuthIsAddressDiscriminated: Bool, since(19);
        PtrAuthExtraDiscriminator: Unsigned(0xffff), since(19);
        PtrAuthIsaPointer: Bool, since(19);
        PtrAuthAuthenticatesNullValues: Bool, since(19);
    }
    LocalVariable = "DILocalVariable" 28 {
        Tag: TAG, until(3);
        Name: Text, at(2);
        Arg: Unsigned(0xffff), at(6);
        Scope: Node, at(1), never_null();
        File: Node, at(3);
        Line: LINE, at(4);
        Type: Node, at(5);
        Flags: DI_FLAGS, at(7);
        Align: U32, at(8);
        Annotations: Node, at(9), since(14);
    }
    LexicalBlock = "DILexicalBlock" 22 {
        Scope: Node, at(1), never_null();
        File: Node, at(2);
        Line: LINE, at(3);
        Column: COLUMN, at(4);
    }
    Subprogram = "DISubprogram" 21 {
        Name: Text, at(2);
        LinkageName: Text, at(3);
        Scope: Node, at(1);
        File: Node, at(4);
        Line: LINE, at(5);
        Type: Node, at(6);
        ScopeLine: LINE, at(7);
        ContainingType: Node, at(8);
        VirtualIndex: U32, at(10);
        ThisAdjustment: Signed, at(16);
        Flags: DI_FLAGS, at(11);
        SpFlags: Flags(SUBPROGRAM_FLAGS), at(9);
        Unit: Node, at(12);
        TemplateParams: Node, at(13);
        Declaration: Node, at(14);
        RetainedNodes: Node, at(15);
        ThrownTypes: Node, at(17), since(5);
        Annotations: Node, at(18), since(14);
        TargetFuncName: Text, at(19), since(15);
        KeyInstructions: Bool, at(20), since(21);
        Function: Node, until(3);
    }
    SubroutineType = "DISubroutineType" 19 {
        Flags: DI_FLAGS, at(1);
        Cc: Named(CONVENTIONS, 0xff), at(3);
        Types: Node, at(2), required();
    }
    CompositeType = "DICompositeType" 18 {
        Tag: TAG, at(1), required();
        Name: Text, at(2);
        Scope: Node, at(5);
        File: Node, at(3);
        Line: LINE, at(4);
        BaseType: Node, at(6);
        Size: Size, at(7);
        Align: U32, at(8);
        Offset: Size, at(9);
        NumExtraInhabitants: U32, at(22), since(20);
        Flags: DI_FLAGS, at(10);
        Elements: Node, at(11);
        RuntimeLang: LANGUAGE, at(12);
        VtableHolder: Node, at(13);
        TemplateParams: Node, at(14);
        Identifier: Text, at(15);
        Discriminator: Node, at(16), since(7);
        DataLocation: Node, at(17), since(11);
        Associated: Node, at(18), since(12);
        Allocated: Node, at(19), since(12);
        Rank: Bound, at(20), since(12);
        Annotations: Node, at(21), since(14);
        Specification: Node, at(23), since(20);
        EnumKind: Named(ENUM_KINDS, 1), since(21), zero_counts();
        BitStride: Node, at(25), since(21);
    }
    AssignId = "DIAssignID" 47 since 16 {}
    Enumerator = "DIEnumerator" 14 {
        Name: Text, required();
        Value: BigInt, required();
        IsUnsigned: Bool, since(7);
    }
    BasicType = "DIBasicType" 15 {
        Tag: TAG, at(1), default(DW_TAG_base_type);
        Name: Text, at(2);
        Scope: Node, at(11), since(23);
        File: Node, at(9), since(23);
        Line: LINE, at(10), since(23);
        Size: Size, at(3);
        Align: U32, at(4);
        DataSize: U32, at(8), since(22);
        Encoding: ENCODING, at(5);
        NumExtraInhabitants: U32, at(7), since(20);
        Flags: DI_FLAGS, at(6), since(8);
    }
    Subrange = "DISubrange" 13 {
        Count: Bound, at(1);
        LowerBound: Bound, at(2);
        UpperBound: Bound, at(3), since(11);
        Stride: Bound, at(4), since(11);
    }
    File = "DIFile" 16 {
        Filename: Text, at(1), required();
        Directory: Text, at(2), required();
        ChecksumKind: Named(CHECKSUM_KINDS, 3), at(3), since(4);
        Checksum: Text, at(4), since(4);
        Source: Text, at(5), since(7), zero_counts();
    }
    Namespace = "DINamespace" 24 {
        Name: Text, at(2);
        Scope: Node, at(1), required();
        ExportSymbols: Bool, since(4);
        File: Node, until(4);
        Line: LINE, until(4);
    }
    TemplateTypeParameter = "DITemplateTypeParameter" 25 {
        Name: Text, at(1);
        Type: Node, at(2), required();
        Defaulted: Bool, at(3), since(11);
    }
    TemplateValueParameter = "DITemplateValueParameter" 26 {
        Tag: TAG, at(1), default(DW_TAG_template_value_parameter);
        Name: Text, at(2);
        Type: Node, at(3);
        Defaulted: Bool, at(4), since(11);
        Value: Node, at(5), required();
    }
    GlobalVariableExpression = "DIGlobalVariableExpression" 37 since 4 {
        Var: Node, at(1), required();
        Expr: Node, at(2), required();
    }
    GlobalVariable = "DIGlobalVariable" 27 {
        Name: Text, at(2);
        LinkageName: Text, at(3);
        Scope: Node, at(1);
        File: Node, at(4);
        Line: LINE, at(5);
        Type: Node, at(6);
        IsLocal: Bool, at(7);
        IsDefinition: Bool, at(8), default(1);
        Declaration: Node, at(9);
        TemplateParams: Node, at(10), since(8);
        Align: U32, at(11), since(4);
        Annotations: Node, at(12), since(14);
        Variable: Node, until(3);
    }
    ImportedEntity = "DIImportedEntity" 31 {
        Tag: TAG, at(1), required();
        Name: Text, at(5);
        Scope: Node, at(2), required();
        Entity: Node, at(3);
        File: Node, at(6), since(5);
        Line: LINE, at(4);
        Elements: Node, at(7), since(14);
    }
    LexicalBlockFile = "DILexicalBlockFile" 23 {
        Scope: Node, at(1), never_null();
        File: Node, at(2);
        Discriminator: U32, at(3), required();
    }
    Label = "DILabel" 40 since 7 {
        Scope: Node, at(1), never_null();
        Name: Text, at(2), required();
        File: Node, at(3), required();
        Line: LINE, at(4), required();
        Column: COLUMN, at(5), since(21);
        IsArtificial: Bool, since(21);
        CoroSuspendIdx: U64, since(21), zero_counts();
    }
    CompileUnit = "DICompileUnit" 20 {
        Language: LANGUAGE;
        SourceLanguageName: Named(LANGUAGE_NAMES, 0xffff), since(22);
        SourceLanguageVersion: U32, at(22), since(22);
        File: Node, at(2), never_null();
        Producer: Text, at(3);
        IsOptimized: Bool, at(4);
        Flags: Text, at(5);
        RuntimeVersion: U32, at(6);
        SplitDebugFilename: Text, at(7);
        EmissionKind: Named(EMISSION_KINDS, 3), at(8);
        Enums: Node, at(9);
        RetainedTypes: Node, at(10);
        Subprograms: Node, at(11), until(3);
        Globals: Node, at(12);
        Imports: Node, at(13);
        Macros: Node, at(15);
        DwoId: U64, at(14);
        SplitDebugInlining: Bool, at(16), since(4), default(1);
        DebugInfoForProfiling: Bool, at(17), since(5);
        NameTableKind: Named(NAME_TABLE_KINDS, 3), at(18), since(8);
        RangesBaseAddress: Bool, at(19), since(8);
        Sysroot: Text, at(20), since(11);
        Sdk: Text, at(21), since(11);
        Dialect: Named(LANGUAGE_DIALECTS, 2), at(23), since(23);
    }
    Module = "DIModule" 32 {
        Scope: Node, at(2), required();
        Name: Text, at(3), required();
        ConfigMacros: Text, at(4);
        IncludePath: Text, at(5);
        Apinotes: Text, at(6), since(11);
        File: Node, at(1), since(11);
        Line: LINE, at(7), since(11);
        IsDecl: Bool, at(8), since(12);
    }
    Macro = "DIMacro" 33 {
        Type: Named(MACRO_KINDS, 0xff), at(1), required();
        Line: LINE, at(2);
        Name: Text, at(3), required();
        Value: Text, at(4);
    }
    MacroFile = "DIMacroFile" 34 {
        Type: Named(MACRO_KINDS, 0xff), at(1), default(DW_MACINFO_start_file);
        Line: LINE, at(2);
        File: Node, at(3), required();
        Nodes: Node, at(4);
    }
    ObjCProperty = "DIObjCProperty" 30 {
        Name: Text, at(1);
        File: Node, at(2);
        Line: LINE, at(3);
        Setter: Text, at(4);
        Getter: Text, at(5);
        Attributes: U32, at(6);
        Type: Node, at(7);
    }
    CommonBlock = "DICommonBlock" 44 since 9 {
        Scope: Node, at(1), required();
        Declaration: Node, at(2);
        Name: Text, at(3);
        File: Node, at(4);
        Line: LINE, at(5);
    }
    StringType = "DIStringType" 41 since 12 {
        Tag: TAG, at(1), default(DW_TAG_string_type);
        Name: Text, at(2);
        StringLength: Node, at(3);
        StringLengthExpression: Node, at(4);
        StringLocationExpression: Node, at(5), since(14);
        Size: Size, at(6);
        Align: U32, at(7);
        Encoding: ENCODING, at(8);
    }
    GenericSubrange = "DIGenericSubrange" 45 since 12 {
        Count: Node, at(1);
        LowerBound: Node, at(2);
        UpperBound: Node, at(3);
        Stride: Node, at(4);
    }
    SubrangeType = "DISubrangeType" 48 since 21 {
        Name: Text, at(1);
        Scope: Node, at(4);
        File: Node, at(2);
        Line: LINE, at(3);
        Size: Size, at(5);
        Align: U32, at(6);
        Flags: DI_FLAGS, at(7);
        BaseType: Node, at(8);
        LowerBound: Bound, at(9);
        UpperBound: Bound, at(10);
        Stride: Bound, at(11);
        Bias: Bound, at(12);
    }
    FixedPointType = "DIFixedPointType" 49 since 21 {
        Tag: TAG, at(1), default(DW_TAG_base_type);
        Name: Text, at(2);
        Scope: Node, since(23);
        File: Node, since(23);
        Line: LINE, since(23);
        Size: Size, at(3);
        Align: U32, at(4);
        Encoding: ENCODING, at(5);
        Flags: DI_FLAGS, at(6);
        Kind: Named(FIXED_POINT_KINDS, 2), at(7);
        Factor: Signed, at(8);
        Numerator: BigInt;
        Denominator: BigInt;
    }
    Generic = "GenericDINode" 12 {
        Tag: TAG, at(1), required();
        Header: Text, at(3);
        Operands: Operands;
    }
}

/// For each kind and field, the field's place in the schema.
static SLOTS: [[Option<u8>; Field::COUNT]; FIELDS.len()] = {
    let mut slots = [[None; Field::COUNT]; FIELDS.len()];
    let mut kind = 0;
    while kind < FIELDS.len() {
        assert!(FIELDS[kind].len() <= NodeKind::MAX_FIELDS);
        let mut slot = 0;
        while slot < FIELDS[kind].len() {
            slots[kind][FIELDS[kind][slot].field as usize] = Some(slot as u8);
            slot += 1;
        }
        kind += 1;
    }
    slots
};

impl NodeKind {
    /// The most fields that a kind can have: the width of a node's mask.
    pub const MAX_FIELDS: usize = 32;

    /// Whether the node is a list of words rather than a set of fields.
    #[inline]
    pub fn is_list(self) -> bool {
        matches!(self, Self::Tuple | Self::Expression)
    }

    #[inline]
    pub fn fields(self) -> &'static [FieldSpec] {
        FIELDS[self as usize]
    }

    /// The place of a field among [`fields`](Self::fields).
    #[inline]
    pub fn slot(self, field: Field) -> Option<usize> {
        SLOTS[self as usize][field as usize].map(usize::from)
    }

    /// Whether the kind has a field in a version.
    pub fn has_field(self, field: Field, version: crate::Version) -> bool {
        self.slot(field).is_some_and(|slot| version.has(self.fields()[slot].versions))
    }
}
