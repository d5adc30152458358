//! Source locations, which outnumber all other debug info and so live in a table per function.

use std::fmt;

use bstr::BString;

use super::{Field, NodeKind};
use crate::{Attachment, AttachmentKind, Body, Global, Inst, Md, Module, Node};

/// The `DILocation` of an instruction or debug record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub scope: Md,
    /// A `DILocation` node.
    pub inlined_at: Option<Md>,
    pub line: u32,
    pub column: u16,
    pub implicit: bool,
    pub atom_rank: u8,
    pub atom_group: u64,
}

impl Location {
    /// The location that a `DILocation` node holds.
    pub fn from_node(node: Node<'_>) -> Option<Self> {
        Some(Self {
            scope: node.reference(Field::Scope).filter(|_| node.kind == NodeKind::Location)?,
            inlined_at: node.reference(Field::InlinedAt),
            line: node.number(Field::Line) as u32,
            column: node.number(Field::Column) as u16,
            implicit: node.number(Field::IsImplicitCode) != 0,
            atom_rank: node.number(Field::AtomRank) as u8,
            atom_group: node.number(Field::AtomGroup),
        })
    }
}

/// A place in the source, for messages.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceLine {
    pub file: BString,
    pub line: u32,
    /// Zero if it is not known.
    pub column: u16,
}

impl SourceLine {
    fn in_scope(scope: Node<'_>, line: u32, column: u16) -> Option<Self> {
        let file = scope.node(Field::File)?.text(Field::Filename).into();
        (line != 0).then_some(Self { file, line, column })
    }
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)?;
        if self.column == 0 { Ok(()) } else { write!(f, ":{}", self.column) }
    }
}

impl Module {
    /// Where an instruction comes from.
    pub fn source_line(&self, body: &Body, inst: Inst) -> Option<SourceLine> {
        let location = body.location(inst)?;
        SourceLine::in_scope(self.metadata.node(location.scope)?, location.line, location.column)
    }

    /// The `DISubprogram` of a function or the first `DIGlobalVariable` of a variable.
    pub fn debug_node(&self, global: Global) -> Option<Node<'_>> {
        let node = self.metadata.node(Attachment::find(&self[global].attachments, AttachmentKind::DBG)?)?;
        Some(node.node(Field::Var).unwrap_or(node))
    }

    /// Where a function or variable is declared.
    pub fn declaration_line(&self, global: Global) -> Option<SourceLine> {
        let node = self.debug_node(global)?;
        SourceLine::in_scope(node, node.number(Field::Line) as u32, 0)
    }
}
