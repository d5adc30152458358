//! Everything outside function bodies.

mod flags;
mod function;
mod global;
mod symbol;

use bstr::ByteSlice;

use crate::checker::Checker;
use crate::fault::Check;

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
            forbid!(pads_bytes && self.rules >= 17, "the data layout must align `i8` to 8 bits");
            let lacks_width = matches!(spec, [b'i' | b'f' | b'v'] | [b'i' | b'f' | b'v', b':', ..]);
            let has_surplus = matches!(spec, [b'i' | b'f' | b'v', ..]) && spec.split_str(":").count() > 3;
            forbid!(
                (lacks_width || has_surplus) && self.rules >= 20,
                "{:?} in the data layout is malformed",
                spec.as_bstr()
            );
            let since = match spec {
                [b'F', ..] => 9,
                b"m:a" => 11,
                [b'G', ..] => 12,
                b"m:l" => 14,
                [b'p', b'u' | b'e', ..] => 22,
                [b'p', ..] if spec.contains(&b'(') => 22,
                _ => continue,
            };
            self.introduced(since, format_args!("{:?} in the data layout", spec.as_bstr()))?;
        }
        Ok(())
    }

    pub fn targets_amd_gpu(&self) -> bool {
        self.module.triple.starts_with(b"amdgcn") || self.module.triple.starts_with(b"r600")
    }

    fn targets_coff(&self) -> bool {
        let triple = &self.module.triple;
        let is_windows = ["-windows", "-win32", "-mingw", "-cygwin", "-uefi"].iter().any(|os| triple.contains_str(os));
        let is_other = triple.ends_with(b"elf") || triple.ends_with(b"macho");
        is_windows && !is_other || triple.ends_with(b"-coff")
    }
}
