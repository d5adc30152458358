//! The fields that debug-info nodes are made of.

use crate::Versions;
use crate::vocabulary::Names;

macro_rules! fields {
    ($($name:ident = $keyword:literal,)*) => {
        /// The name of a field. Its type depends on the node.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Field {
            $(#[doc = concat!("`", $keyword, ":`")] $name,)*
        }

        impl Field {
            pub(super) const COUNT: usize = [$($keyword),*].len();

            /// The spelling in text.
            #[inline]
            pub fn keyword(self) -> &'static str {
                match self { $(Self::$name => $keyword,)* }
            }
        }
    };
}

fields! {
    Align = "align",
    Allocated = "allocated",
    Annotations = "annotations",
    Apinotes = "apinotes",
    Arg = "arg",
    Associated = "associated",
    AtomGroup = "atomGroup",
    AtomRank = "atomRank",
    Attributes = "attributes",
    BaseType = "baseType",
    Bias = "bias",
    BitStride = "bitStride",
    Cc = "cc",
    Checksum = "checksum",
    ChecksumKind = "checksumkind",
    Column = "column",
    ConfigMacros = "configMacros",
    ContainingType = "containingType",
    CoroSuspendIdx = "coroSuspendIdx",
    Count = "count",
    DataLocation = "dataLocation",
    DataSize = "dataSize",
    DebugInfoForProfiling = "debugInfoForProfiling",
    Declaration = "declaration",
    Defaulted = "defaulted",
    Denominator = "denominator",
    Dialect = "dialect",
    Directory = "directory",
    Discriminator = "discriminator",
    DwarfAddressSpace = "dwarfAddressSpace",
    DwoId = "dwoId",
    Elements = "elements",
    EmissionKind = "emissionKind",
    Encoding = "encoding",
    Entity = "entity",
    EnumKind = "enumKind",
    Enums = "enums",
    ExportSymbols = "exportSymbols",
    Expr = "expr",
    ExtraData = "extraData",
    Factor = "factor",
    File = "file",
    Filename = "filename",
    Flags = "flags",
    Function = "function",
    Getter = "getter",
    Globals = "globals",
    Header = "header",
    Identifier = "identifier",
    Imports = "imports",
    IncludePath = "includePath",
    InlinedAt = "inlinedAt",
    IsArtificial = "isArtificial",
    IsDecl = "isDecl",
    IsDefinition = "isDefinition",
    IsImplicitCode = "isImplicitCode",
    IsLocal = "isLocal",
    IsOptimized = "isOptimized",
    IsUnsigned = "isUnsigned",
    KeyInstructions = "keyInstructions",
    Kind = "kind",
    Language = "language",
    Line = "line",
    LinkageName = "linkageName",
    LowerBound = "lowerBound",
    Macros = "macros",
    Name = "name",
    NameTableKind = "nameTableKind",
    Nodes = "nodes",
    NumExtraInhabitants = "num_extra_inhabitants",
    Numerator = "numerator",
    Offset = "offset",
    Operands = "operands",
    Producer = "producer",
    PtrAuthAuthenticatesNullValues = "ptrAuthAuthenticatesNullValues",
    PtrAuthExtraDiscriminator = "ptrAuthExtraDiscriminator",
    PtrAuthIsAddressDiscriminated = "ptrAuthIsAddressDiscriminated",
    PtrAuthIsaPointer = "ptrAuthIsaPointer",
    PtrAuthKey = "ptrAuthKey",
    RangesBaseAddress = "rangesBaseAddress",
    Rank = "rank",
    RetainedNodes = "retainedNodes",
    RetainedTypes = "retainedTypes",
    RuntimeLang = "runtimeLang",
    RuntimeVersion = "runtimeVersion",
    Scope = "scope",
    ScopeLine = "scopeLine",
    Sdk = "sdk",
    Setter = "setter",
    Size = "size",
    Source = "source",
    SourceLanguageName = "sourceLanguageName",
    SourceLanguageVersion = "sourceLanguageVersion",
    SpFlags = "spFlags",
    Specification = "specification",
    SplitDebugFilename = "splitDebugFilename",
    SplitDebugInlining = "splitDebugInlining",
    Stride = "stride",
    StringLength = "stringLength",
    StringLengthExpression = "stringLengthExpression",
    StringLocationExpression = "stringLocationExpression",
    Subprograms = "subprograms",
    Sysroot = "sysroot",
    Tag = "tag",
    TargetFuncName = "targetFuncName",
    TemplateParams = "templateParams",
    ThisAdjustment = "thisAdjustment",
    ThrownTypes = "thrownTypes",
    Type = "type",
    Types = "types",
    Unit = "unit",
    UpperBound = "upperBound",
    Value = "value",
    Var = "var",
    Variable = "variable",
    VirtualIndex = "virtualIndex",
    VtableHolder = "vtableHolder",
}

/// What a field holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldType {
    /// Any metadata.
    Node,
    /// A string.
    Text,
    Bool,
    /// A number up to this.
    Unsigned(u64),
    /// A 32-bit number, extended by its sign.
    Signed,
    /// A number up to this, spelled by name where it has one.
    Named(Names, u64),
    /// A set of named bits.
    Flags(Names),
    /// A number of bits, or from LLVM 21 a node that computes it.
    Size,
    /// A node, or an `i64` constant that text spells as a bare number.
    Bound,
    /// An integer constant of any width, which text spells as a bare number.
    BigInt,
    /// A tuple that text spells in place, as `{…}`.
    Operands,
}

/// One field of one kind of node.
#[derive(Clone, Copy, Debug)]
pub struct FieldSpec {
    pub field: Field,
    pub ty: FieldType,
    /// The operand of the newest bitcode record that holds it, unless it is packed or encoded specially.
    pub position: Option<u8>,
    pub versions: Versions,
    /// Whether text must state it.
    pub required: bool,
    /// Whether text may state it as `null`.
    pub nullable: bool,
    /// Whether zero, or an empty string, differs from absence. Readers store other zeros as absent.
    pub zero_counts: bool,
    /// What text means by leaving it out. In memory, absence always means zero.
    pub default: u64,
}

impl FieldSpec {
    pub(super) const fn new(field: Field, ty: FieldType) -> Self {
        let versions = Versions::ALL;
        Self { field, ty, position: None, versions, required: false, nullable: true, zero_counts: false, default: 0 }
    }

    pub(super) const fn at(self, position: u8) -> Self {
        Self { position: Some(position), ..self }
    }

    pub(super) const fn since(self, version: u8) -> Self {
        Self { versions: self.versions.since(version), ..self }
    }

    pub(super) const fn until(self, version: u8) -> Self {
        Self { versions: self.versions.until(version), ..self }
    }

    pub(super) const fn required(self) -> Self {
        Self { required: true, ..self }
    }

    pub(super) const fn never_null(self) -> Self {
        Self { required: true, nullable: false, ..self }
    }

    pub(super) const fn zero_counts(self) -> Self {
        Self { zero_counts: true, ..self }
    }

    pub(super) const fn default(self, default: u64) -> Self {
        Self { default, ..self }
    }
}
