//! Symbols mangled by Microsoft's C++ ABI, which spell results and the types of variables as well.

use foldhash::HashMap;
use msvc_demangler::{FuncClass, Name, Params, Type as Mangled};
use pointee_ir::Type;

use super::abi::{self, Declared, Passed, Receiver};
use super::scalars;
use crate::pointee::evidence::{Evidence, Link};
use crate::pointee::solve::Solver;
use crate::pointee::table::{Keyword, Origin, Term};

/// The demangler recurses, and back references can double its tree. Longer symbols are left to other evidence.
const LONGEST: usize = 384;

/// States the type of every function and variable that has such a symbol.
pub fn read_symbols(solver: &mut Solver) {
    let module = solver.module;
    let mut classes = Classes::default();
    for (global, data) in module.globals() {
        let symbol = data.name().strip_prefix(b"\x01").unwrap_or(data.name());
        let symbol = Some(symbol).filter(|symbol| symbol.starts_with(b"?") && symbol.len() <= LONGEST);
        let Some(parsed) = symbol.and_then(|symbol| msvc_demangler::parse(str::from_utf8(symbol).ok()?).ok()) else {
            continue;
        };
        let (receiver, params, result) = match &parsed.symbol_type {
            Mangled::MemberFunction(kind, _, params, _, result) => {
                let is_free = kind.intersects(FuncClass::STATIC | FuncClass::GLOBAL);
                (if is_free { Receiver::None } else { Receiver::Certain }, params, result)
            }
            Mangled::NonMemberFunction(_, params, _, result) => (Receiver::None, params, result),
            Mangled::Var(ty, ..) => {
                let term = classes.term(solver, ty);
                term.into_iter().for_each(|term| solver.relate(term, solver.table.content(global), Link::Same));
                continue;
            }
            _ => continue,
        };
        let result = classes.passed(solver, result);
        let params = params.types.iter().map(|param| classes.passed(solver, param)).collect();
        let declared = Declared { receiver, result, params: Some(params) };
        if let Some(this) = abi::apply(solver, global, &declared, Evidence::MangledName)
            && let Some((class, scope)) = parsed.symbol.scope.names.split_first()
        {
            let class = classes.record(solver, Keyword::Class, class, scope);
            solver.state(this, class, Evidence::MangledName);
        }
    }
}

/// The record of each class, by its names from the innermost out.
#[derive(Default)]
struct Classes(HashMap<String, Term>);

impl Classes {
    fn passed(&mut self, solver: &mut Solver, ty: &Mangled) -> Passed {
        match (ty, self.term(solver, ty)) {
            (Mangled::Void(_) | Mangled::VarArgs, _) => Passed::Nothing,
            (Mangled::Ref(..) | Mangled::RValueRef(..), Some(term)) => Passed::Reference(term),
            (_, term) => term.map_or(Passed::Unknown, Passed::Value),
        }
    }

    fn term(&mut self, solver: &mut Solver, ty: &Mangled) -> Option<Term> {
        use Mangled::{Array, Class, Enum, NonMemberFunction, Ptr, RValueRef, Ref, Struct, Union};
        let scalar = match ty {
            Ptr(pointee, _) | Ref(pointee, _) | RValueRef(pointee, _) => {
                let pointee = self.term(solver, pointee);
                return Some(solver.table.pointer_to(pointee, Evidence::MangledName));
            }
            Array(length, element, _) => {
                let element = self.term(solver, element).filter(|&element| element != Term::Void)?;
                return Some(solver.table.array(element, (*length).try_into().ok()?));
            }
            NonMemberFunction(_, params, _, result) => return self.function(solver, result, params),
            Struct(name, _) => return Some(self.record(solver, Keyword::Struct, &name.name, &name.scope.names)),
            Class(name, _) => return Some(self.record(solver, Keyword::Class, &name.name, &name.scope.names)),
            Union(name, _) => return Some(self.record(solver, Keyword::Union, &name.name, &name.scope.names)),
            // Every enum is mangled as an `int`, whatever its size.
            Enum(..) => return None,
            _ => builtin(ty)?,
        };
        scalars::named(solver.module, scalar.as_bytes())
    }

    fn function(&mut self, solver: &mut Solver, result: &Mangled, params: &Params) -> Option<Term> {
        let listed = params.types.iter().filter(|param| !matches!(param, Mangled::Void(_) | Mangled::VarArgs));
        let part = |part| {
            if matches!(part, &Mangled::Bool(_)) { Some(Term::Scalar(Type::I1)) } else { self.term(solver, part) }
        };
        let parts: Option<Vec<_>> = [result].into_iter().chain(listed).map(part).collect();
        abi::function_type(&mut solver.table, &parts?, params.types.last() == Some(&Mangled::VarArgs))
    }

    fn record(&mut self, solver: &mut Solver, keyword: Keyword, name: &Name, scope: &[Name]) -> Term {
        let identity = format!("{name:?}{scope:?}");
        *self
            .0
            .entry(identity)
            .or_insert_with(|| Term::Record(solver.table.add_record(Origin::Name, keyword, spell(name, scope))))
    }
}

fn builtin(ty: &Mangled) -> Option<&'static str> {
    use Mangled::{Bool, Char, Char8, Char16, Char32, Double, Float, Int, Int64, Int128, Ldouble, Long, Schar, Short};
    use Mangled::{Uchar, Uint, Uint64, Uint128, Ulong, Ushort, Void, Wchar};
    Some(match ty {
        Void(_) => "void",
        Bool(_) => "bool",
        Char(_) | Schar(_) | Uchar(_) | Char8(_) => "char",
        Short(_) | Ushort(_) | Wchar(_) | Char16(_) => "short",
        Int(_) | Uint(_) | Long(_) | Ulong(_) | Char32(_) => "int",
        Int64(_) | Uint64(_) => "long long",
        Int128(_) | Uint128(_) => "__int128",
        Float(_) => "float",
        Double(_) | Ldouble(_) => "double",
        _ => return None,
    })
}

/// A qualified name. A class that is local to a function goes by its own name, as in the IR.
fn spell(name: &Name, scope: &[Name]) -> String {
    let is_named = |name: &&Name| !matches!(name, Name::Discriminator(_) | Name::ParsedName(_));
    let mut parts: Vec<_> = [name].into_iter().chain(scope).take_while(is_named).map(spell_part).collect();
    parts.reverse();
    parts.join("::")
}

fn spell_part(name: &Name) -> String {
    match name {
        Name::NonTemplate(text) => String::from_utf8_lossy(text).into(),
        Name::Template(template, arguments) => {
            let arguments: Vec<_> = arguments.types.iter().map(spell_argument).collect();
            format!("{}<{}>", spell_part(template), arguments.join(", "))
        }
        Name::AnonymousNamespace(_) => "(anonymous namespace)".into(),
        _ => "?".into(),
    }
}

fn spell_argument(ty: &Mangled) -> String {
    use Mangled::*;
    match ty {
        Struct(name, _) | Class(name, _) | Union(name, _) | Enum(name, _) => spell(&name.name, &name.scope.names),
        Ptr(pointee, _) => spell_argument(pointee) + " *",
        Constant(value) => value.to_string(),
        _ => builtin(ty).unwrap_or("?").into(),
    }
}
