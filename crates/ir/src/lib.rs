//! LLVM IR in memory: the module, its types and constants, and the one definition of each opcode,
//! attribute, intrinsic and debug-info node.
//!
//! Everything is a `u32` id into an arena. Types, constants and attributes are interned through `&self`,
//! so functions can be read and rewritten in parallel. Their ids therefore depend on thread timing:
//! **an id is a name, never an order.** Such ids are not `Ord`, and their pools cannot be iterated.

#[macro_use]
mod id;
#[macro_use]
pub mod vocabulary;
#[macro_use]
mod version;

mod attachment;
pub mod attribute;
mod body;
mod builder;
mod bundle;
mod cfg;
mod constant;
pub mod constraint;
pub mod convention;
mod data_layout;
pub mod debug;
pub mod feature;
mod global;
mod instruction;
mod interner;
pub mod intrinsic;
mod layout;
pub mod limits;
mod metadata;
mod module;
mod module_flag;
mod opcode;
mod rewrite;
mod substitute;
mod triple;
mod types;
pub mod typing;
mod uses;
mod value;

pub use attachment::{Attachment, AttachmentKind};
pub use attribute::{AttrKind, AttrList, AttrSet, AttrValue, Attribute, Attributes};
pub use body::{Block, Body, Inst, LocationId, Param, Wrapped, WrappedId};
pub use bstr::{BStr, BString};
pub use builder::Builder;
pub use bundle::BundleTag;
pub use cfg::{Cfg, Dominators};
pub use constant::{AsmDialect, Const, ConstData, ConstKind, Constants, Expr, InRange, InlineAsm};
pub use convention::Convention;
pub use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
pub use data_layout::{DataLayout, DataLayoutError, PointerSpec};
pub use debug::{Field, Location, NodeKind};
pub use feature::Feature;
pub use global::*;
pub use instruction::*;
pub use intrinsic::Intrinsic;
pub use layout::{Align, Layout};
pub use limits::Extent;
pub use metadata::{Md, MdData, Metadata, Node, Relocation, Word};
pub use module::{AsmTarget, Module, NamedMetadata};
pub use module_flag::{FlagBehavior, ModuleFlag};
pub use opcode::*;
pub use rewrite::Edit;
pub use substitute::Substitution;
pub use triple::{Arch, Os, Triple};
pub use types::{FloatKind, NamedStruct, Signature, StructBody, TargetType, Type, TypeKind, Types};
pub use uses::{Use, Uses};
pub use value::{Value, ValueKind};
pub use version::{Dating, Dialect, Pointers, Version, Versions};
pub use vocabulary::Vocabulary;
