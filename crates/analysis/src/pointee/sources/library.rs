//! The prototypes of libc, POSIX and the C++ runtime.

use std::sync::LazyLock;

use bstr::ByteSlice;
use foldhash::HashMap;
use pointee_ir::{Arch, Module, Os};

use super::abi::{self, Declared, Passed};
use super::written;
use crate::mangling::Receiver;
use crate::pointee::evidence::{Evidence, Link};
use crate::pointee::solve::Solver;
use crate::pointee::table::{Keyword, Term};

/// Each line is a type and the symbols that have it. Any integer parameter is `int`, since only pointers matter.
/// The last lines are fields, as a struct's name and an index.
const PROTOTYPES: &str = include_str!("library.txt");

static BY_NAME: LazyLock<HashMap<&[u8], &str>> = LazyLock::new(|| {
    let rows = PROTOTYPES.lines().filter_map(|line| line.split_once(": "));
    rows.flat_map(|(ty, names)| names.split(' ').map(move |name| (name.as_bytes(), ty))).collect()
});

/// What the target's C library calls the types whose names the standards leave open.
fn private_names(module: &Module) -> [(&'static str, &'static str); 4] {
    let triple = &module.triple;
    let is_like_bsd = ["freebsd", "netbsd", "openbsd", "android"].iter().any(|system| triple.has_part(system));
    let (file, directory, jump_buffer) = match triple.os {
        Os::Windows => ("struct _iobuf", "?", "?"),
        os if os == Os::Darwin || is_like_bsd => ("struct __sFILE", "?", "?"),
        _ => ("struct _IO_FILE", "struct __dirstream", "struct __jmp_buf_tag"),
    };
    let list = if triple.arch == Arch::X86_64 && triple.os != Os::Windows { "struct __va_list_tag" } else { "?" };
    [("FILE", file), ("DIR", directory), ("JUMP", jump_buffer), ("LIST", list)]
}

/// States the types of the library functions and variables that the module declares.
pub fn read_prototypes(solver: &mut Solver) {
    let module = solver.module;
    let private_names = private_names(module);
    for (global, data) in module.globals().filter(|(_, data)| data.is_declaration() && !data.is_reserved()) {
        let mut names = [data.name().as_bytes()].into_iter().flat_map(variants);
        let Some(&ty) = names.find_map(|name| BY_NAME.get(name)) else { continue };
        let ty = private_names.iter().fold(ty.to_owned(), |ty, (public, private)| ty.replace(public, private));
        let Ok(term) = written::parse(solver, ty.as_bytes(), Evidence::Prototype) else { continue };
        let mut parts = solver.table.signature(term).iter().map(|&part| Passed::Value(part));
        match parts.next() {
            Some(result) => {
                let declared = Declared { receiver: Receiver::None, result, params: Some(parts.collect()) };
                abi::apply(solver, global, &declared, Evidence::Prototype);
            }
            None if matches!(term, Term::Pointer { .. }) => {
                solver.relate(term, solver.table.content(global), Link::Same)
            }
            None => {}
        }
    }
}

/// States the pointers in the libraries' own structs. Debug info only declares those that a library defines.
pub fn read_fields(solver: &mut Solver) {
    let fields =
        PROTOTYPES.lines().rev().map_while(|line| line.split_once(": ").filter(|(_, names)| names.contains('.')));
    for (ty, field) in fields.flat_map(|(ty, fields)| fields.split(' ').map(move |field| (ty, field))) {
        if let Some((name, index)) = field.split_once('.')
            && let Some(record) =
                solver.table.sole_record(Keyword::Struct, name.into()).filter(|&it| solver.table[it].ir.is_some())
            && let Some(&member) = index.parse().ok().and_then(|index: usize| solver.table[record].members.get(index))
            && member.term.pointee().is_some_and(|var| !solver.table.is_stated(var))
            && let Ok(term) = written::parse(solver, ty.as_bytes(), Evidence::Prototype)
        {
            solver.relate(term, member.term, Link::Same);
        }
    }
}

/// A symbol, and the standard name that it may be a library's variant of.
fn variants(symbol: &[u8]) -> [&[u8]; 2] {
    let plain = [&b"__isoc99_"[..], b"__isoc23_", b"\x01_"]
        .iter()
        .find_map(|prefix| symbol.strip_prefix(*prefix))
        .unwrap_or(symbol);
    [symbol, plain.strip_suffix(b"64").or_else(|| plain.strip_suffix(b"_unlocked")).unwrap_or(plain)]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pointee::sources::Languages;

    #[test]
    fn every_prototype_parses_and_no_symbol_has_two() {
        let module = pointee_text::parse(b"target triple = \"x86_64-unknown-linux-gnu\"", None).unwrap();
        let mut solver = Solver::new(&module, Languages::default());
        let mut count = 0;
        for line in PROTOTYPES.lines() {
            let (ty, names) = line.split_once(": ").unwrap();
            assert_eq!(written::parse(&mut solver, ty.as_bytes(), Evidence::Prototype).err(), None, "{ty}");
            count += names.split(' ').count();
        }
        assert_eq!(count, BY_NAME.len());
    }
}
