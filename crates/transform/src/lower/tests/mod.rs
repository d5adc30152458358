//! A quick test for each row of the lowering's tables. `pointee-oracle` runs what the rows make.

mod defects;
mod fates;
mod intrinsics;

use pointee_ir::{DataLayout, Dialect, Module, Version};

use crate::Outcome;

/// A valid module of the newest version that LLVM has released.
fn parse(triple: &str, text: &str) -> Result<Module, String> {
    let text = format!("target triple = \"{triple}\"\n{text}");
    let mut module = pointee_text::parse(text.as_bytes(), Some(Version::NEWEST)).map_err(|error| error.message)?;
    let is_narrow = ["arm", "i686", "thumb", "wasm32"].iter().any(|start| triple.starts_with(start));
    module.set_data_layout(DataLayout::parse(if is_narrow { b"e-p:32:32" } else { b"e" }).unwrap());
    pointee_verify::verify(&module, Version::NEWEST).map_err(|fault| fault.message)?;
    Ok(module)
}

/// The verified output and its log, or the refusal.
fn lowered(module: &Module, target: Version) -> Result<String, String> {
    let (mut module, mut outcome) = (module.clone(), Outcome::default());
    let result = match Dialect::of(target).is_typed() {
        true => crate::retype::retype(&mut module, target, None, &[], &mut outcome),
        false => super::lower(&mut module, target, &mut outcome),
    };
    result.map_err(|refusal| format!("cannot express {:?}", refusal.obstacles))?;
    let mut text = Vec::new();
    pointee_text::print(&module, &mut text).unwrap();
    let text = String::from_utf8(text).unwrap();
    if let Err(fault) = pointee_verify::verify(&module, target) {
        panic!("{target} rejects the output: {}", fault.message);
    }
    Ok(text + &outcome.changes().iter().map(|(change, _)| format!("; {change}\n")).collect::<String>())
}
