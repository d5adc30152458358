//! Calls of functions that the module may not declare yet, made while bodies are edited in parallel.

use foldhash::{HashMap, HashSet};
use pointee_ir::attribute::AttrListData;
use pointee_ir::{
    Arch, AttrKind, AttrList, AttrSet, Attribute, BStr, BString, Builder, CallSite, Global, Inst, Module, Type, Value,
    typing,
};

use crate::{Action, Obstacle, Outcome};

/// A call that waits for [`declare`] to give it its callee.
struct Import {
    call: Inst,
    name: BString,
    signature: Type,
}

/// The waiting calls of one body.
#[derive(Default)]
pub(crate) struct Imports(Vec<Import>);

impl Imports {
    /// Calls an intrinsic, or a C function that does not unwind and whose integers are all signed.
    pub fn call(&mut self, builder: &mut Builder<'_>, name: BString, result: Type, arguments: &[Value]) -> Value {
        let module = builder.module;
        let params: Vec<_> = arguments.iter().map(|&argument| builder.type_of(argument)).collect();
        let signature = module.types.function(result, params);
        let site =
            CallSite { attrs: abi_attributes(module, &name, signature), ..CallSite::new(signature, arguments.len()) };
        let call = builder.call_with(site, module.undef(callee_type(module, signature)), arguments);
        self.redirect(call.as_inst().expect("a call is an instruction"), name, signature);
        call
    }

    /// Gives an existing call another callee.
    pub fn redirect(&mut self, call: Inst, name: BString, signature: Type) {
        self.0.push(Import { call, name, signature });
    }

    /// The name that a waiting call is to call.
    pub fn callee_of(&self, call: Inst) -> Option<&BStr> {
        self.0.iter().rfind(|import| import.call == call).map(|import| import.name.as_ref())
    }

    /// The calls of functions other than intrinsics.
    pub fn library_calls(&self) -> impl Iterator<Item = Inst> {
        self.0.iter().filter(|import| !is_intrinsic(&import.name)).map(|import| import.call)
    }
}

fn is_intrinsic(name: &[u8]) -> bool {
    name.starts_with(b"llvm.")
}

fn callee_type(module: &Module, signature: Type) -> Type {
    module.pointer_to(signature, module.data_layout().program_space)
}

/// What the machine's C ABI asks of a function's integers and pointers beyond their types.
fn abi_attributes(module: &Module, name: &[u8], signature: Type) -> AttrList {
    let (triple, attrs) = (&module.triple, &module.attrs);
    if is_intrinsic(name) || !(triple.extends_ints() || triple.arch == Arch::X86) {
        return AttrList::EMPTY;
    }
    let signature = module.types.signature(signature).expect("a function is called");
    let extension = |ty| {
        if ty == Type::I32 && triple.extends_ints() {
            attrs.set([Attribute::flag(AttrKind::SExt)])
        } else {
            AttrSet::EMPTY
        }
    };
    let mut params: Vec<_> = signature.params.iter().map(|&ty| extension(ty)).collect();
    // `-mregparm` holds for the library too.
    let mut registers = module.flag_int("NumRegisterParameters").unwrap_or(0);
    for (set, &ty) in params.iter_mut().zip(&signature.params) {
        if module.types.float_kind(ty).is_none() {
            let Some(left) = module.size_of(ty).and_then(|size| registers.checked_sub(size.div_ceil(4))) else { break };
            (*set, registers) = (attrs.with(*set, Attribute::flag(AttrKind::InReg)), left);
        }
    }
    attrs.list(AttrListData { function: AttrSet::EMPTY, result: extension(signature.result), params })
}

/// Completes the calls of each function, and declares the callees that the module lacks.
pub(crate) fn declare(module: &mut Module, imports: Vec<(Global, Imports)>, outcome: &mut Outcome) {
    let calls: Vec<_> =
        imports.into_iter().flat_map(|(caller, own)| own.0.into_iter().map(move |it| (caller, it))).collect();
    if calls.is_empty() {
        return;
    }
    rename_private_namesakes(module, calls.iter().map(|(_, import)| &import.name), outcome);
    let callees = find_or_declare(module, calls.iter().map(|(_, import)| (&import.name, import.signature)));
    let mut reached = HashMap::<Global, HashSet<Global>>::default();
    for ((caller, Import { call, name, signature }), callee) in calls.into_iter().zip(callees) {
        // A C library that implements `ldexp` with the builtin must not come to call itself.
        if module.body(callee).is_some()
            && reached.entry(callee).or_insert_with(|| reach(module, callee)).contains(&caller)
        {
            let fault = format!("an operation must become a call of {name:?}, which this module implements with it");
            outcome.refuse(Obstacle::at(module, caller, module.body(caller).map(|body| (body, call)), fault));
        }
        let convention = module[callee].function().map(|function| function.convention).unwrap_or_default();
        let callee = module.constant_bitcast(callee.into(), callee_type(module, signature));
        let body = module.body_mut(caller).expect("the caller has a body");
        body.operands_mut(call)[0] = callee;
        let id = body[call].op.call_id().expect("it is a call");
        body.calls[id].convention = convention;
    }
}

/// A `static` function or variable may have the name of a library function without being it.
fn rename_private_namesakes<'a>(module: &mut Module, names: impl Iterator<Item = &'a BString>, outcome: &mut Outcome) {
    let names: HashSet<&BStr> = names.map(AsRef::as_ref).collect();
    let namesakes = module.globals().filter(|(_, data)| data.linkage.is_local() && names.contains(data.name()));
    for global in namesakes.map(|(global, _)| global).collect::<Vec<_>>() {
        let mut name = BString::from(module[global].name());
        while module.find(&name).is_some() {
            name.extend(b".private");
        }
        module[global].set_name(name);
        outcome.count(Action::Restated.phrase("the name of a private symbol that hides a library function"), 1);
    }
}

/// A function, and those that it calls by name, however indirectly.
fn reach(module: &Module, root: Global) -> HashSet<Global> {
    let (mut pending, mut reached) = (vec![root], HashSet::from_iter([root]));
    while let Some(function) = pending.pop() {
        let Some(body) = module.body(function) else { continue };
        let callees = body
            .insts()
            .filter_map(|inst| typing::strip_pointer_casts(module, None, body.call(inst)?.callee).as_global());
        pending.extend(callees.filter(|&callee| reached.insert(callee)));
    }
    reached
}

/// The global for each name, which is declared with its signature if there is none.
pub(crate) fn find_or_declare<'a>(
    module: &mut Module,
    wanted: impl Iterator<Item = (&'a BString, Type)> + Clone,
) -> Vec<Global> {
    let mut found: HashMap<&[u8], Option<Global>> = wanted.clone().map(|(name, _)| (&name[..], None)).collect();
    if !found.is_empty() {
        for (global, data) in module.globals() {
            if let Some(slot) = found.get_mut(&**data.name()) {
                *slot = Some(global);
            }
        }
    }
    let mut add = |name: &BString, signature| {
        let function = module.add_function(name.clone(), signature);
        module.set_function_list(function, abi_attributes(module, name, signature));
        module.set_function_attrs(function, module.attrs.set([Attribute::flag(AttrKind::NoUnwind)]));
        function
    };
    wanted
        .map(|(name, signature)| *found.entry(name).or_default().get_or_insert_with(|| add(name, signature)))
        .collect()
}
