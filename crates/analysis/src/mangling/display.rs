//! Symbols as the source names them.

use std::fmt::{self, Write};

use bstr::{BStr, ByteSlice};
use cpp_demangle::DemangleOptions;
use pointee_ir::limits::MAX_NAME_BYTES;

use super::microsoft::{self, Last};
use super::{Names, Node};

/// The qualified name behind a Rust, Itanium or MSVC symbol, without parameters; else the symbol itself.
///
/// Back references can make a name exponentially longer than its symbol, so it is cut at [`MAX_NAME_BYTES`].
pub fn demangled(symbol: &BStr) -> String {
    // A leading 1 only tells LLVM to add no prefix.
    let symbol = symbol.strip_prefix(b"\x01").unwrap_or(symbol).to_str_lossy();
    let mut name = Bounded::default();
    let written = if let Ok(rust) = rustc_demangle::try_demangle(&symbol) {
        write!(name, "{rust:#}")
    } else if symbol.starts_with("_Z")
        && let Ok(parsed) = cpp_demangle::Symbol::new(symbol.as_bytes())
    {
        parsed.structured_demangle(&mut name, &DemangleOptions::new().no_params().no_return_type())
    } else {
        write_microsoft(symbol.as_bytes(), &mut name).ok_or(fmt::Error)
    };
    if written.is_ok() || name.is_cut { name.text } else { symbol.into() }
}

fn write_microsoft(symbol: &[u8], out: &mut Bounded) -> Option<()> {
    let mut names = Names::default();
    let name = microsoft::Parser::new(&mut names, symbol).name()?;
    let (prefix, last) = match name.last {
        Last::Plain(last) => ("", last),
        Last::Constructor => ("", names.last_part(name.scope?)),
        Last::Destructor => ("~", names.last_part(name.scope?)),
    };
    if let Some(scope) = name.scope.filter(|&scope| !matches!(names.node(scope), Node::Local(_))) {
        write!(out, "{}::", names.spell(scope).as_bstr()).ok()?;
    }
    write!(out, "{prefix}{}", names.spell(last).as_bstr()).ok()
}

/// Text that ends with an ellipsis, and stops its writer, when it grows too long.
#[derive(Default)]
struct Bounded {
    text: String,
    is_cut: bool,
}

impl Write for Bounded {
    fn write_str(&mut self, more: &str) -> fmt::Result {
        if self.is_cut {
            return Err(fmt::Error);
        }
        let fitting = more.floor_char_boundary(MAX_NAME_BYTES - self.text.len());
        self.text += &more[..fitting];
        if fitting < more.len() {
            self.text.push('…');
            self.is_cut = true;
            return Err(fmt::Error);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_scheme_gives_a_qualified_name() {
        let symbols = ["_ZN3geo5Shape4areaEPKc", "_ZN3geo5Shape4area17h0123456789abcdefE", "?area@Shape@geo@@QEAAHXZ"];
        assert_eq!(symbols.map(|symbol| demangled(symbol.into())), ["geo::Shape::area"; 3]);
        assert_eq!(demangled("i".into()), "i");
    }

    #[test]
    fn microsoft_names() {
        for (symbol, name) in [
            ("??0?$Box@H$02@ns@@QEAA@XZ", "ns::Box<int, 3>::Box<int, 3>"),
            ("??1Shape@@UEAA@XZ", "Shape::~Shape"),
            ("??YVec@@QEAAAEAU0@AEBU0@@Z", "Vec::operator+="),
            ("??$swap@PEBD@std@@YAXAEAPEBD0@Z", "std::swap<const char *>"),
            ("??_7Shape@@6B@", "Shape::`vftable'"),
            ("??R<lambda_0>@?0??main@@YAHXZ@QEBA?A?<auto>@@H@Z", "<lambda_0>::operator()"),
        ] {
            assert_eq!(demangled(symbol.into()), name);
        }
    }

    #[test]
    fn a_name_that_doubles_at_each_level_is_cut() {
        let (mut microsoft, mut itanium) = (String::from("H"), String::from("1NIiiE"));
        for level in 0..30 {
            microsoft = format!("U?$N@{microsoft}U1@@@").replace("HU1@", "HH");
            let earlier = char::from_digit(level + 1, 36).expect("a digit").to_ascii_uppercase();
            itanium += &format!("S0_IS{earlier}_S{earlier}_E");
        }
        for symbol in [format!("??$f@{microsoft}@@YAXXZ"), format!("_Z1fI{itanium}Evv")] {
            let name = demangled(symbol.as_str().into());
            assert!(name.starts_with("f<N<") && name.len() < 2 * MAX_NAME_BYTES, "{name}");
        }
    }
}
