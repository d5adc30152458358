//! Variables, functions, aliases and ifuncs.

use bstr::BString;

use crate::{Align, Attachment, AttrList, AttrSet, Convention, Intrinsic, Type, Value};

id! {
    /// A variable, function, alias or ifunc.
    #[derive(PartialOrd, Ord)]
    pub struct Global;
}

id! {
    /// A [`ComdatData`] of the module.
    #[derive(PartialOrd, Ord)]
    pub struct Comdat;
}

vocabulary! {
    /// How the linker treats a symbol. Bitcode before LLVM 3.7 has further codes for some.
    #[derive(Default)]
    pub enum Linkage {
        #[default]
        External = "external" 0,
        Appending = "appending" 2,
        Internal = "internal" 3,
        ExternWeak = "extern_weak" 7,
        Common = "common" 8,
        Private = "private" 9,
        AvailableExternally = "available_externally" 12,
        Weak = "weak" 16,
        WeakOdr = "weak_odr" 17,
        LinkOnce = "linkonce" 18,
        LinkOnceOdr = "linkonce_odr" 19,
    }
}

impl Linkage {
    /// Whether no other module can name the symbol.
    pub fn is_local(self) -> bool {
        matches!(self, Self::Internal | Self::Private)
    }

    /// Whether the linker may pick a definition that behaves otherwise.
    pub fn is_interposable(self) -> bool {
        matches!(self, Self::Weak | Self::LinkOnce | Self::Common | Self::ExternWeak)
    }
}

vocabulary! {
    /// Whether other shared objects see a symbol.
    #[derive(Default)]
    pub enum Visibility {
        #[default]
        Default = "default" 0,
        Hidden = "hidden" 1,
        Protected = "protected" 2,
    }
}

vocabulary! {
    /// How a symbol crosses a DLL's boundary.
    pub enum DllStorage {
        Import = "dllimport" 1,
        Export = "dllexport" 2,
    }
}

vocabulary! {
    /// The model in `thread_local(…)`. The first is spelled without parentheses.
    pub enum ThreadLocal {
        GeneralDynamic = "generaldynamic" 1,
        LocalDynamic = "localdynamic" 2,
        InitialExec = "initialexec" 3,
        LocalExec = "localexec" 4,
    }
}

vocabulary! {
    /// Where a global's address does not matter.
    pub enum UnnamedAddr {
        Global = "unnamed_addr" 1,
        Local = "local_unnamed_addr" 2,
    }
}

vocabulary! {
    /// The string after `code_model`.
    pub enum CodeModel {
        Tiny = "tiny" 1 since 18,
        Small = "small" 2 since 18,
        Kernel = "kernel" 3 since 18,
        Medium = "medium" 4 since 18,
        Large = "large" 5 since 18,
    }
}

vocabulary! {
    /// What sanitizers are told about a variable. The code is its bit.
    pub enum Sanitizer {
        NoAddress = "no_sanitize_address" 1 since 15,
        NoHwAddress = "no_sanitize_hwaddress" 2 since 15,
        MemTag = "sanitize_memtag" 4 since 15,
        DynInit = "sanitize_address_dyninit" 8 since 15,
    }
}

vocabulary! {
    /// Which of several comdats the linker keeps. Before LLVM 13, `nodeduplicate` is spelled `noduplicates`.
    pub enum ComdatSelection {
        Any = "any" 1,
        ExactMatch = "exactmatch" 2,
        Largest = "largest" 3,
        NoDeduplicate = "nodeduplicate" 4,
        SameSize = "samesize" 5,
    }
}

/// A group of globals that the linker keeps or drops together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ComdatData {
    pub name: BString,
    pub selection: ComdatSelection,
}

/// What a [`Global`] is. Strings that are absent are empty.
#[derive(Clone, Debug)]
pub struct GlobalData {
    name: BString,
    intrinsic: Option<Intrinsic>,
    /// The type of the global's address.
    pub ty: Type,
    /// The type of what is there: for a function, its signature.
    pub content: Type,
    pub kind: GlobalKind,
    pub linkage: Linkage,
    pub visibility: Visibility,
    pub dll_storage: Option<DllStorage>,
    pub thread_local: Option<ThreadLocal>,
    pub unnamed_addr: Option<UnnamedAddr>,
    /// As stated. Local linkage or a visibility other than the default also implies it.
    pub dso_local: bool,
    pub align: Option<Align>,
    pub comdat: Option<Comdat>,
    pub section: BString,
    pub partition: BString,
    /// All attachments, `!dbg` too.
    pub attachments: Vec<Attachment>,
}

/// What only one sort of global has.
#[derive(Clone, Debug)]
pub enum GlobalKind {
    Variable(Variable),
    Function(Function),
    Alias { aliasee: Value },
    IFunc { resolver: Value },
}

/// A global variable.
#[derive(Clone, Debug, Default)]
pub struct Variable {
    pub initializer: Option<Value>,
    pub constant: bool,
    pub externally_initialized: bool,
    pub attrs: AttrSet,
    pub code_model: Option<CodeModel>,
    /// The codes of each [`Sanitizer`] that is set.
    pub sanitizers: u8,
}

/// A function. The module keeps its body apart.
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// Whether it has a body, even while a pass has that on loan.
    pub defined: bool,
    pub convention: Convention,
    pub attrs: AttrList,
    pub gc: BString,
    /// `prefalign`, from LLVM 23.
    pub preferred_align: Option<Align>,
    pub personality: Option<Value>,
    pub prefix: Option<Value>,
    pub prologue: Option<Value>,
}

impl GlobalData {
    /// An external global with nothing else stated. An empty name makes it numbered.
    pub fn new(name: impl Into<BString>, ty: Type, content: Type, kind: GlobalKind) -> Self {
        let name = name.into();
        Self {
            intrinsic: Intrinsic::from_name(&name),
            name,
            ty,
            content,
            kind,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            dll_storage: None,
            thread_local: None,
            unnamed_addr: None,
            dso_local: false,
            align: None,
            comdat: None,
            section: BString::default(),
            partition: BString::default(),
            attachments: Vec::new(),
        }
    }

    #[inline]
    pub fn name(&self) -> &bstr::BStr {
        self.name.as_ref()
    }

    /// Renames the global. The caller keeps names unique within the module.
    pub fn set_name(&mut self, name: impl Into<BString>) {
        self.name = name.into();
        self.intrinsic = Intrinsic::from_name(&self.name);
    }

    /// The target-independent intrinsic that the name stands for.
    #[inline]
    pub fn intrinsic(&self) -> Option<Intrinsic> {
        self.intrinsic
    }

    /// Whether the name starts with `llvm.`.
    pub fn is_reserved(&self) -> bool {
        self.name.starts_with(b"llvm.")
    }

    #[inline]
    pub fn function(&self) -> Option<&Function> {
        match &self.kind {
            GlobalKind::Function(function) => Some(function),
            _ => None,
        }
    }

    pub fn function_mut(&mut self) -> Option<&mut Function> {
        match &mut self.kind {
            GlobalKind::Function(function) => Some(function),
            _ => None,
        }
    }

    #[inline]
    pub fn variable(&self) -> Option<&Variable> {
        match &self.kind {
            GlobalKind::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    pub fn variable_mut(&mut self) -> Option<&mut Variable> {
        match &mut self.kind {
            GlobalKind::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    /// Whether the definition is in another module.
    pub fn is_declaration(&self) -> bool {
        match &self.kind {
            GlobalKind::Variable(variable) => variable.initializer.is_none(),
            GlobalKind::Function(function) => !function.defined,
            GlobalKind::Alias { .. } | GlobalKind::IFunc { .. } => false,
        }
    }

    /// The constants that the global holds.
    pub fn operands(&self) -> impl Iterator<Item = Value> + use<> {
        let operands = match &self.kind {
            GlobalKind::Variable(variable) => [variable.initializer, None, None],
            GlobalKind::Function(function) => [function.personality, function.prefix, function.prologue],
            GlobalKind::Alias { aliasee: value } | GlobalKind::IFunc { resolver: value } => [Some(*value), None, None],
        };
        operands.into_iter().flatten()
    }

    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let operands = match &mut self.kind {
            GlobalKind::Variable(variable) => [variable.initializer.as_mut(), None, None],
            GlobalKind::Function(Function { personality, prefix, prologue, .. }) => {
                [personality.as_mut(), prefix.as_mut(), prologue.as_mut()]
            }
            GlobalKind::Alias { aliasee: value } | GlobalKind::IFunc { resolver: value } => [Some(value), None, None],
        };
        operands.into_iter().flatten()
    }
}
