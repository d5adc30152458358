//! OpenCL's builtins. The translator reads their pointee types, so those must be the ones in the mangled name.

use bstr::ByteSlice;
use pointee_ir::{AttrKind, GlobalData, Module, Signature, Type, TypeKind, limits};

use super::handles;

/// The mangling of each scalar. `void*` and `bool*` point to bytes.
const SCALARS: &[(&[&str], Type)] = &[
    (&["c", "a", "h", "b", "v"], Type::I8),
    (&["s", "t"], Type::I16),
    (&["i", "j"], Type::I32),
    (&["l", "m", "x", "y"], Type::I64),
    (&["Dh", "DF16_"], Type::HALF),
    (&["f"], Type::FLOAT),
    (&["d"], Type::DOUBLE),
];

/// The signature of a declared function, given the one that the analysis wishes.
pub(super) fn signature(module: &Module, function: &GlobalData, wish: Type) -> Type {
    let (types, name) = (&module.types, function.name());
    let Some(mut signature) = types.signature(wish).cloned() else { return wish };
    let point = |ty: &mut Type, pointee| {
        *ty = types.address_space(*ty).map_or(*ty, |space| types.typed_pointer(pointee, space))
    };
    if let Some(mangled) = Mangled::params(module, name) {
        let attrs = function.function().map(|function| function.attrs).unwrap_or_default();
        let hidden = usize::from(module.attrs.has(module.attrs[attrs].param(0), AttrKind::StructRet));
        let pairs = signature.params.iter_mut().skip(hidden).zip(mangled);
        pairs.for_each(|(param, mangled)| mangled.pointee.into_iter().for_each(|pointee| point(param, pointee)));
    } else if is_untyped(name) {
        let Signature { result, params, .. } = &mut signature;
        // Of the private pointers, only the result of `to_private` is a `void*`.
        let shared = params.iter_mut().filter(|ty| types.address_space(**ty) != Some(0));
        shared.chain([result]).for_each(|ty| point(ty, Type::I8));
        for (position, pointee) in enqueue_pointees(module, name, params.len()) {
            params.get_mut(position).into_iter().for_each(|param| point(param, pointee));
        }
    }
    types.intern(TypeKind::Function(signature))
}

/// Whether clang calls a function of this name with `void*`.
fn is_untyped(name: &[u8]) -> bool {
    let starts = ["__read_pipe_", "__write_pipe_", "__to_", "__enqueue_kernel_", "__get_kernel_"];
    name == b"printf" || starts.iter().any(|start| name.starts_with_str(start))
}

/// The lists of events and of local sizes that `enqueue_kernel` takes, by position.
fn enqueue_pointees(module: &Module, name: &[u8], count: usize) -> Vec<(usize, Type)> {
    let variant = name.strip_prefix(b"__enqueue_kernel_").unwrap_or_default();
    let event = handles::from_mangled(module, b"ocl_clkevent").filter(|_| variant.contains_str("events"));
    let size = variant.ends_with(b"varargs").then(|| (count.saturating_sub(1), module.index_type(Type::PTR)));
    event.into_iter().flat_map(|event| [(4, event), (5, event)]).chain(size).collect()
}

/// The builtin that does the work of a function of the C library.
pub(super) fn math_name(module: &Module, name: &str, params: &[Type]) -> Option<String> {
    let code = |ty| SCALARS.iter().find(|&&(_, scalar)| scalar == ty).map(|(codes, _)| codes[0]);
    let value = code(*params.first()?)?;
    let mangle = |&param: &Type| match name {
        _ if !module.types.is_pointer(param) => code(param).map(String::from),
        "frexp" => Some("Pi".into()),
        _ => Some(format!("P{value}")),
    };
    let params: String = params.iter().map(mangle).collect::<Option<_>>()?;
    (!name.starts_with("ll")).then(|| format!("_Z{}{name}{params}", name.len()))
}

/// What a mangled type says in terms of IR.
#[derive(Clone, Copy, Default)]
struct Spelled {
    /// The type, if it is a scalar, a vector or an event.
    ty: Option<Type>,
    /// What it points to, if that is one of those.
    pointee: Option<Type>,
}

/// A reader for the part of the Itanium mangling that OpenCL C uses.
struct Mangled<'a> {
    module: &'a Module,
    rest: &'a [u8],
    substitutions: Vec<Spelled>,
}

impl<'a> Mangled<'a> {
    fn params(module: &'a Module, symbol: &'a [u8]) -> Option<Vec<Spelled>> {
        let mut mangled = Self { module, rest: symbol.strip_prefix(b"_Z")?, substitutions: Vec::new() };
        mangled.name()?;
        let mut params = Vec::new();
        while !matches!(mangled.rest, [] | [b'z']) {
            params.push(mangled.ty(0)?);
        }
        Some(params)
    }

    fn eat(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    fn number(&mut self, radix: u32) -> Option<usize> {
        let length = self.rest.iter().take_while(|&&digit| char::from(digit).is_digit(radix)).count();
        usize::from_str_radix(self.rest.split_off(..length)?.to_str().ok()?, radix).ok()
    }

    fn name(&mut self) -> Option<&'a [u8]> {
        let length = self.number(10)?;
        self.rest.split_off(..length)
    }

    fn ty(&mut self, depth: u32) -> Option<Spelled> {
        let depth = Some(depth + 1).filter(|&depth| depth < limits::MAX_NESTING)?;
        let plain = |ty| Spelled { ty, pointee: None };
        if let Some(&(_, scalar)) = SCALARS.iter().find(|(codes, _)| codes.iter().any(|code| self.eat(code))) {
            return Some(plain(Some(scalar)));
        }
        if self.eat("S") {
            let index = self.number(36).map_or(Some(0), |index| index.checked_add(1))?;
            return self.substitutions.get(index).copied().filter(|_| self.eat("_"));
        }
        let spelled = if self.eat("P") {
            Spelled { ty: None, pointee: self.ty(depth)?.ty }
        } else if self.eat("Dv") {
            let lanes = self.number(10).filter(|lanes| (2..=16).contains(lanes) && self.eat("_"))?;
            let element = self.ty(depth)?.ty.filter(|&ty| SCALARS.iter().any(|&(_, scalar)| scalar == ty))?;
            plain(Some(self.module.types.vector(element, lanes as u32)))
        } else if self.eat("U7_Atomic") || self.qualifiers() {
            self.ty(depth)?
        } else {
            plain(handles::from_mangled(self.module, self.name()?))
        };
        self.substitutions.push(spelled);
        Some(spelled)
    }

    /// Skips an address space and `restrict`, `volatile` and `const`, which together make one substitution.
    fn qualifiers(&mut self) -> bool {
        let spaced = self.eat("U") && self.name().is_some();
        ["r", "V", "K"].into_iter().fold(spaced, |any, qualifier| self.eat(qualifier) | any)
    }
}
