//! Type-based alias analysis: access tags and the type nodes behind them.

use pointee_ir::{Md, Node, Type, Word};
use smallvec::SmallVec;

use super::role;
use crate::checker::Checker;
use crate::fault::Check;

/// How a struct's node lists its fields.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    /// `name, (type, offset)…`
    Plain,
    /// `parent, size, name, (type, offset, size)…`
    Sized,
}

impl Format {
    fn fields(self, words: &[Word]) -> std::slice::Chunks<'_, Word> {
        let (header, stride) = if self == Self::Sized { (3, 3) } else { (1, 2) };
        words.get(header..).unwrap_or_default().chunks(stride)
    }
}

impl<'a> Checker<'a> {
    #[inline]
    pub fn access_tag(&self, tag: Node<'a>) -> Check {
        self.valid_nodes.once(tag.id.index(), role::ACCESS_TAG, || self.new_access_tag(tag))
    }

    #[inline(never)]
    fn new_access_tag(&self, tag: Node<'a>) -> Check {
        let (base, access, offset, rest) = match *self.elements(tag) {
            [] => fail!("a TBAA tag cannot be empty"),
            [base, access, offset, ref rest @ ..] if self.node(base).is_some() => (base, access, offset, rest),
            // A scalar type, maybe with a mark for constant memory: the old form of a tag, which LLVM upgrades.
            [name, parent, ref rest @ ..] if rest.len() <= 1 => {
                ensure!(
                    self.text(name).is_some() && self.has_scalar_ancestry(parent),
                    "the TBAA tag is no scalar type"
                );
                return self.constant_mark(rest);
            }
            _ => fail!("a TBAA tag needs a base type, an access type and an offset"),
        };
        let accessed = need!(self.node(access), "the access type of a TBAA tag must be a node");
        let format = match *self.elements(accessed) {
            [parent, _, _, ..] if self.node(parent).is_some() => Format::Sized,
            _ => Format::Plain,
        };
        match (format, rest) {
            (Format::Sized, [size, mark @ ..]) if self.integer(*size).is_some() => self.constant_mark(mark)?,
            (Format::Sized, _) => fail!("a TBAA tag of the new format needs a size"),
            (Format::Plain, mark) => {
                self.constant_mark(mark)?;
                ensure!(self.is_scalar_type(accessed), "the access type of a TBAA tag must be a scalar type");
            }
        }
        self.access_path(base, accessed.id, offset, format)
    }

    fn constant_mark(&self, mark: &[Word]) -> Check {
        let fits = mark.len() <= 1 && mark.iter().all(|&mark| matches!(self.unsigned(mark), Some(0 | 1)));
        ensure!(fits, "a TBAA tag can only end with one mark, 0 or 1, for constant memory");
        Ok(())
    }

    /// Follows the offset from the base type through fields, and fails unless it meets the access type.
    fn access_path(&self, base: Word, accessed: Md, offset: Word, format: Format) -> Check {
        let offset_type = self.module.constant_type(need!(self.integer(offset), "a TBAA offset must be an integer"));
        let (mut offset, mut next) = (self.unsigned(offset).unwrap_or(u64::MAX), self.node(base));
        for _ in 0..self.module.metadata.id_bound() {
            let ty = need!(next.filter(|&ty| self.elements(ty).len() >= 2), "the TBAA path misses the access type");
            let words = self.elements(ty);
            let is_accessed = self.same_metadata(Some(ty.id), Some(accessed));
            let is_scalar = self.is_scalar_type(ty);
            forbid!(offset != 0 && (is_accessed || is_scalar), "the TBAA offset points into the middle of a scalar");
            if let &[_, parent] = words {
                ensure!(is_scalar, "a TBAA type with two elements must be a scalar type");
                next = self.node(parent);
            } else {
                self.struct_type(ty, format)?;
                let starts = |field: &[Word]| self.unsigned(field[1]).unwrap_or(u64::MAX);
                let field = self.field_at(words, format, offset);
                let its_type =
                    field.and_then(|field| self.value(field[1])).map(|start| self.module.constant_type(start));
                self.expect_type("the TBAA offset", offset_type, its_type.unwrap_or(offset_type))?;
                offset -= field.map_or(0, starts);
                next = field.and_then(|field| self.node(field[0]));
            }
            if is_accessed {
                return Ok(());
            }
        }
        fail!("the TBAA types form a cycle")
    }

    /// The last field of a valid struct type that starts at or before an offset.
    fn field_at<'w>(&self, words: &'w [Word], format: Format, offset: u64) -> Option<&'w [Word]> {
        let field = |index: usize| format.fields(words).nth(index);
        let (mut low, mut high) = (0, format.fields(words).len());
        while low < high {
            let middle = low.midpoint(high);
            let is_before = self.unsigned(field(middle)?[1]).is_some_and(|start| start <= offset);
            (low, high) = if is_before { (middle + 1, high) } else { (low, middle) };
        }
        field(low.checked_sub(1)?)
    }

    fn struct_type(&self, ty: Node<'a>, format: Format) -> Check {
        let role = if format == Format::Sized { role::SIZED_TYPE } else { role::STRUCT_TYPE };
        self.valid_nodes.once(ty.id.index(), role, || {
            let words = self.elements(ty);
            let has_header = match format {
                Format::Plain => words.len() % 2 == 1 && self.text(words[0]).is_some(),
                Format::Sized => words.len().is_multiple_of(3) && self.integer(words[1]).is_some(),
            };
            ensure!(has_header, "a TBAA struct type needs a name or a size, and whole fields");
            let mut previous: Option<(Type, Option<u64>)> = None;
            for field in format.fields(words) {
                let fits = self.node(field[0]).is_some() && field[1..].iter().all(|&word| self.integer(word).is_some());
                let start = need!(self.value(field[1]).filter(|_| fits), "a TBAA field needs a type and integers");
                let (ty, start) = (self.module.constant_type(start), self.module.as_unsigned(start));
                let follows = previous.replace((ty, start)).is_none_or(|before| before.0 == ty && before.1 <= start);
                ensure!(follows, "the offsets of TBAA fields must have one type and ascend");
            }
            Ok(())
        })
    }

    /// `name, parent` or `name, parent, 0`, up to a root.
    fn is_scalar_type(&self, ty: Node<'a>) -> bool {
        self.elements(ty).len() >= 2 && self.has_scalar_ancestry(ty.id.into())
    }

    fn has_scalar_ancestry(&self, mut ty: Word) -> bool {
        let mut chain = SmallVec::<Md, 8>::new();
        while let Some(node) = self.node(ty).filter(|_| chain.len() < self.module.metadata.id_bound()) {
            let words = self.elements(node);
            if words.len() < 2 || self.valid_nodes.has(node.id.index(), role::SCALAR_TYPE) {
                chain.iter().for_each(|scalar| self.valid_nodes.set(scalar.index(), role::SCALAR_TYPE));
                return true;
            }
            if self.valid_nodes.has(node.id.index(), role::NO_SCALAR_TYPE)
                || words.len() > 3
                || self.text(words[0]).is_none()
                || words.get(2).is_some_and(|&at| self.unsigned(at) != Some(0))
            {
                break;
            }
            chain.push(node.id);
            ty = words[1];
        }
        chain.iter().for_each(|other| self.valid_nodes.set(other.index(), role::NO_SCALAR_TYPE));
        false
    }
}
