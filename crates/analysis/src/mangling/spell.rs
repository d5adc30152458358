//! Spells a class's name as clang does. Arguments past [`MAX_NAME_BYTES`] are left out.

use pointee_ir::limits::MAX_NAME_BYTES;

use super::{Names, Node, NodeId, deeper};

impl Names<'_> {
    /// The qualified name of a class, which is empty for a closure or an unnamed type.
    pub fn spell(&self, class: NodeId) -> Vec<u8> {
        let mut text = Vec::new();
        if !matches!(self.node(class), Node::Name { anonymous: true, .. }) {
            self.write(class, &mut text, 0);
        }
        text
    }

    fn write(&self, id: NodeId, text: &mut Vec<u8>, depth: u32) {
        let Some(depth) = deeper(depth) else { return };
        let mut suffixed = |inner: NodeId, suffix: &[u8]| {
            self.write(inner, text, depth);
            let stacked = matches!(text.last(), Some(b'*'));
            text.extend_from_slice(if stacked { suffix.trim_ascii_start() } else { suffix });
        };
        match self.node(id) {
            &Node::Const(inner) if matches!(self.node(inner), Node::Pointer(_)) => suffixed(inner, b"const"),
            &Node::Pointer(inner) => suffixed(inner, b" *"),
            &Node::Reference(inner) => suffixed(inner, b" &"),
            &Node::Array(element, length) => suffixed(element, format!("[{length}]").as_bytes()),
            &Node::Vector(element, lanes) => suffixed(element, lanes.to_string().as_bytes()),
            Node::Builtin(name) => text.extend_from_slice(name.as_bytes()),
            Node::Literal(digits) => text.extend_from_slice(digits),
            Node::Number(number) => text.extend_from_slice(number.to_string().as_bytes()),
            &Node::Enum(name) => self.write(name, text, depth),
            Node::Local(_) | Node::Pack(_) | Node::Unknown => text.push(b'?'),
            &Node::Const(inner) => {
                text.extend_from_slice(b"const ");
                self.write(inner, text, depth);
            }
            Node::Function { result, params } => {
                self.write(*result, text, depth);
                self.write_list(b" (", params, b")", text, depth);
            }
            Node::Instance { template, arguments } => {
                self.write(*template, text, depth);
                self.write_list(b"<", arguments, b">", text, depth);
            }
            &Node::Name { scope, text: name, anonymous } => {
                if let Some(scope) = scope.filter(|&scope| !matches!(self.node(scope), Node::Local(_))) {
                    self.write(scope, text, depth);
                    text.extend_from_slice(b"::");
                }
                text.extend_from_slice(match name {
                    _ if anonymous => b"(unnamed)",
                    _ if name.starts_with(b"_GLOBAL__N") => b"(anonymous namespace)",
                    _ => name,
                });
            }
        }
    }

    fn write_list(&self, open: &[u8], items: &[NodeId], close: &[u8], text: &mut Vec<u8>, depth: u32) {
        text.extend_from_slice(open);
        for (index, &item) in items.iter().enumerate() {
            if text.len() > MAX_NAME_BYTES {
                text.extend_from_slice(b"...");
                break;
            }
            if index > 0 {
                text.extend_from_slice(b", ");
            }
            self.write(item, text, depth);
        }
        text.extend_from_slice(close);
    }
}
