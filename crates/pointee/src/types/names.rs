//! Symbols as the source names them.

use bstr::{BStr, ByteSlice};
use cpp_demangle::DemangleOptions;
use msvc_demangler::DemangleFlags;

/// The qualified name behind a Rust, Itanium or MSVC symbol, without parameters; else the symbol itself.
pub fn demangled(symbol: &BStr) -> String {
    // A leading 1 only tells LLVM to add no prefix.
    let symbol = symbol.strip_prefix(b"\x01").unwrap_or(symbol).to_str_lossy();
    let rust = || rustc_demangle::try_demangle(&symbol).ok().map(|name| format!("{name:#}"));
    let itanium = || {
        let parsed = symbol.starts_with("_Z").then(|| cpp_demangle::Symbol::new(symbol.as_bytes()).ok())??;
        parsed.demangle_with_options(&DemangleOptions::new().no_params().no_return_type()).ok()
    };
    let msvc = || symbol.starts_with('?').then(|| msvc_demangler::demangle(&symbol, DemangleFlags::NAME_ONLY).ok())?;
    rust().or_else(itanium).or_else(msvc).unwrap_or_else(|| symbol.to_string())
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_scheme_gives_a_qualified_name() {
        let symbols = ["_ZN3geo5Shape4areaEPKc", "_ZN3geo5Shape4area17h0123456789abcdefE", "?area@Shape@geo@@QEAAHXZ"];
        assert_eq!(symbols.map(|symbol| super::demangled(symbol.into())), ["geo::Shape::area"; 3]);
        assert_eq!(super::demangled("i".into()), "i");
    }
}
