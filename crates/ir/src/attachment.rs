//! Metadata attached to instructions and globals.

use crate::{Md, Versions};

id! {
    /// The name of an attachment, such as `!tbaa`. `Module::attachment_kind` makes others.
    pub struct AttachmentKind;
}

/// `!kind !node`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attachment {
    pub kind: AttachmentKind,
    pub node: Md,
}

impl Attachment {
    /// The node of the first attachment of a kind.
    #[inline]
    pub fn find(attachments: &[Self], kind: AttachmentKind) -> Option<Md> {
        attachments.iter().find(|attachment| attachment.kind == kind).map(|attachment| attachment.node)
    }
}

macro_rules! attachment_kinds {
    ($($name:ident = $keyword:literal $index:literal $(since $since:literal)?,)*) => {
        impl AttachmentKind {
            $(#[doc = concat!("`!", $keyword, "`")] pub const $name: Self = Self::at($index);)*

            /// The kinds that LLVM knows, by id, with the versions in which it does. Older ones carry them along.
            pub const KNOWN: &[(&str, Versions)] = &[$(($keyword, Versions::ALL$(.since($since))?)),*];
        }
    };
}

attachment_kinds! {
    DBG = "dbg" 0,
    TBAA = "tbaa" 1,
    PROF = "prof" 2,
    FPMATH = "fpmath" 3,
    RANGE = "range" 4,
    TBAA_STRUCT = "tbaa.struct" 5,
    INVARIANT_LOAD = "invariant.load" 6,
    ALIAS_SCOPE = "alias.scope" 7,
    NOALIAS = "noalias" 8,
    NONTEMPORAL = "nontemporal" 9,
    MEM_PARALLEL_LOOP_ACCESS = "llvm.mem.parallel_loop_access" 10,
    NONNULL = "nonnull" 11,
    DEREFERENCEABLE = "dereferenceable" 12,
    DEREFERENCEABLE_OR_NULL = "dereferenceable_or_null" 13,
    MAKE_IMPLICIT = "make.implicit" 14,
    UNPREDICTABLE = "unpredictable" 15,
    INVARIANT_GROUP = "invariant.group" 16,
    ALIGN = "align" 17,
    LOOP = "llvm.loop" 18,
    TYPE = "type" 19,
    SECTION_PREFIX = "section_prefix" 20,
    ABSOLUTE_SYMBOL = "absolute_symbol" 21,
    ASSOCIATED = "associated" 22,
    CALLEES = "callees" 23,
    IRR_LOOP = "irr_loop" 24,
    ACCESS_GROUP = "llvm.access.group" 25 since 8,
    CALLBACK = "callback" 26 since 9,
    PRESERVE_ACCESS_INDEX = "llvm.preserve.access.index" 27 since 10,
    VCALL_VISIBILITY = "vcall_visibility" 28 since 10,
    NOUNDEF = "noundef" 29 since 12,
    ANNOTATION = "annotation" 30 since 12,
    NOSANITIZE = "nosanitize" 31 since 15,
    FUNC_SANITIZE = "func_sanitize" 32 since 15,
    EXCLUDE = "exclude" 33 since 15,
    MEMPROF = "memprof" 34 since 15,
    CALLSITE = "callsite" 35 since 15,
    KCFI_TYPE = "kcfi_type" 36 since 16,
    PCSECTIONS = "pcsections" 37 since 16,
    DI_ASSIGN_ID = "DIAssignID" 38 since 16,
    CORO_OUTSIDE_FRAME = "coro.outside.frame" 39 since 18,
    MMRA = "mmra" 40 since 19,
    NOALIAS_ADDRSPACE = "noalias.addrspace" 41 since 20,
    CALLEE_TYPE = "callee_type" 42 since 22,
    NOFREE = "nofree" 43 since 22,
    CAPTURES = "captures" 44 since 22,
    ALLOC_TOKEN = "alloc_token" 45 since 22,
    IMPLICIT_REF = "implicit.ref" 46 since 22,
    NOFPCLASS = "nofpclass" 47 since 23,
    CALL_TARGET = "call_target" 48 since 23,
    INLINE_HISTORY = "inline_history" 49 since 23,
    ELF_SECTION_PROPERTIES = "elf_section_properties" 50 since 23,
    GUID = "guid" 51 since 23,
    MEM_CACHE_HINT = "mem.cache_hint" 52 since 23,
    BLOCK_UNIFORMITY_PROFILE = "block.uniformity.profile" 53 since 23,
    CALLGRAPH = "callgraph" 54 since 23,
}
