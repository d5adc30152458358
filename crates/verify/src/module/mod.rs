//! Everything outside function bodies.

mod flags;
mod function;
mod global;
mod symbol;

use bstr::ByteSlice;
use pointee_ir::feature;

use crate::checker::Checker;
use crate::fault::Check;
use crate::rule::Rule;

impl Checker<'_> {
    /// Checks all but the defined functions, which are checked with their bodies.
    pub fn module_level(&self) -> Check {
        let module = self.module;
        self.data_layout()?;
        self.named_structs()?;
        self.unique_names()?;
        module
            .order
            .iter()
            .filter(|&&global| module.body(global).is_none())
            .try_for_each(|&global| self.global(global))?;
        self.aliases()?;
        self.comdats()?;
        self.deoptimizers()?;
        self.named_metadata()
    }

    /// The IR takes the data layouts of every version.
    fn data_layout(&self) -> Check {
        for spec in self.module.data_layout().text().split_str("-") {
            let pads_bytes = spec.starts_with(b"i8:") && spec.split_str(":").nth(1) != Some(b"8");
            forbid!(pads_bytes && self.rules.has(Rule::UnpaddedBytes), "the data layout must align `i8` to 8 bits");
            let lacks_width = matches!(spec, [b'i' | b'f' | b'v'] | [b'i' | b'f' | b'v', b':', ..]);
            let has_surplus = matches!(spec, [b'i' | b'f' | b'v', ..]) && spec.split_str(":").count() > 3;
            forbid!(
                (lacks_width || has_surplus) && self.rules.has(Rule::WellFormedLayouts),
                "{:?} in the data layout is malformed",
                spec.as_bstr()
            );
            self.features(feature::of_layout_spec(spec))?;
        }
        Ok(())
    }
}
