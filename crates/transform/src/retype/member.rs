//! Finding the member of a type that lies at a byte offset.

use pointee_ir::{Module, Type, TypeKind, Value};
use smallvec::SmallVec;

/// Named structs nest without limit. Past this depth a cast reads better than a path.
const MAX_DEPTH: usize = 24;

/// The indices of a GEP.
pub(super) type Indices = SmallVec<Value, 8>;

#[derive(Clone, Copy)]
enum Step {
    Field(u32),
    Element(u64),
}

/// The way from a type to one of its members, or to itself.
pub(super) struct Path {
    steps: SmallVec<Step, 6>,
    /// The type of the member.
    pub reached: Type,
    /// Whether that is a type that was asked for.
    pub exact: bool,
}

impl Path {
    /// The outermost member at an offset that is `wanted`, or else the outermost of any type.
    pub fn to_offset(module: &Module, root: Type, offset: u64, wanted: impl Fn(Type) -> bool) -> Option<Self> {
        let (mut steps, mut reached, mut rest) = (SmallVec::new(), root, offset);
        let mut outermost = None;
        while steps.len() < MAX_DEPTH {
            if rest == 0 {
                if wanted(reached) {
                    return Some(Self { steps, reached, exact: true });
                }
                outermost.get_or_insert((steps.len(), reached));
            }
            let Some((step, member, start)) = member_at(module, reached, rest) else { break };
            steps.push(step);
            (reached, rest) = (member, rest - start);
        }
        let (depth, reached) = outermost?;
        steps.truncate(depth);
        Some(Self { steps, reached, exact: false })
    }

    /// The outermost type that is `wanted` among `root`, its first member, the first member of that, and so on.
    pub fn to_first(module: &Module, root: Type, wanted: impl Fn(Type) -> bool) -> Option<Self> {
        Self::to_offset(module, root, 0, wanted).filter(|path| path.exact)
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    pub fn ends_in_array(&self) -> bool {
        matches!(self.steps.last(), Some(Step::Element(_)))
    }

    /// The indices of a GEP that passes over `whole` roots and then follows the path.
    pub fn indices(&self, module: &Module, index_type: Type, whole: i64) -> Indices {
        let steps = self.steps.iter().map(|step| match *step {
            Step::Field(field) => module.int(Type::I32, field.into()),
            Step::Element(element) => module.int(index_type, element as i64),
        });
        [module.int(index_type, whole)].into_iter().chain(steps).collect()
    }
}

/// The direct member that holds an offset, and where it starts.
fn member_at(module: &Module, ty: Type, offset: u64) -> Option<(Step, Type, u64)> {
    if let TypeKind::Array { element, length } = module.types[ty] {
        let size = module.size_of(element)?;
        let index = offset.checked_div(size)?;
        // C declares an array of unknown length with no element or with one.
        return (index < length || length <= 1).then_some((Step::Element(index), element, index * size));
    }
    let fields = &module.types.struct_body(ty)?.fields;
    let layout = module.layout(ty).filter(|layout| !layout.scalable)?;
    let field = layout.field_at(offset)?;
    Some((Step::Field(field as u32), fields[field], layout.offsets[field])).filter(|&(.., start)| start <= offset)
}
