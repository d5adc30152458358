//! Calls of functions that the module may not declare yet, made while bodies are edited in parallel.

use foldhash::HashMap;
use pointee_ir::attribute::AttrListData;
use pointee_ir::{AttrKind, Attribute, BString, Builder, CallSite, Global, Inst, Module, Type, Value};

/// The calls in one body that wait for [`declare`] to give them their callee.
#[derive(Default)]
pub(crate) struct Imports(Vec<(Inst, BString, Type)>);

impl Imports {
    /// Calls an intrinsic, or a C function that does not unwind.
    pub fn call(&mut self, builder: &mut Builder<'_>, name: BString, result: Type, arguments: &[Value]) -> Value {
        let params: Vec<_> = arguments.iter().map(|&argument| builder.type_of(argument)).collect();
        let signature = builder.module.types.function(result, params);
        let callee = builder.module.undef(callee_type(builder.module, signature));
        let call = builder.call_with(CallSite::new(signature, arguments.len()), callee, arguments);
        self.0.extend(call.as_inst().map(|inst| (inst, name, signature)));
        call
    }

    /// Gives an existing call another callee.
    pub fn redirect(&mut self, call: Inst, name: BString, signature: Type) {
        self.0.push((call, name, signature));
    }

    /// The calls of functions other than intrinsics.
    pub fn library_calls(&self) -> impl Iterator<Item = Inst> {
        self.0.iter().filter(|(_, name, _)| !name.starts_with(b"llvm.")).map(|&(inst, ..)| inst)
    }
}

fn callee_type(module: &Module, signature: Type) -> Type {
    module.pointer_to(signature, module.data_layout().program_space)
}

/// Completes the calls of each function, and declares the callees that the module lacks.
pub(crate) fn declare(
    module: &mut Module,
    imports: impl IntoIterator<Item = (Global, Imports)>,
    _outcome: &mut crate::Outcome,
) {
    let calls: Vec<_> =
        imports.into_iter().flat_map(|(caller, calls)| calls.0.into_iter().map(move |call| (caller, call))).collect();
    let callees = find_or_declare(module, calls.iter().map(|(_, (_, name, signature))| (name, *signature)));
    for ((caller, (inst, _, signature)), callee) in calls.into_iter().zip(callees) {
        let callee = module.constant_bitcast(callee.into(), callee_type(module, signature));
        if let Some(body) = module.body_mut(caller) {
            body.operands_mut(inst)[0] = callee;
        }
    }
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
        let global = module.add_function(name.clone(), signature);
        let function = module.attrs.set([Attribute::flag(AttrKind::NoUnwind)]);
        let attrs = module.attrs.list(AttrListData { function, ..AttrListData::default() });
        if let Some(function) = module[global].function_mut() {
            function.attrs = attrs;
        }
        global
    };
    wanted
        .map(|(name, signature)| *found.entry(name).or_default().get_or_insert_with(|| add(name, signature)))
        .collect()
}
