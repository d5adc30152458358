//! Points-to sets against the objects that running programs touch.
//!
//! `POINTEE_PROGRAMS=a.bc:b.bc` judges those whole programs instead.

use std::path::{Path, PathBuf};
use std::{env, fs};

use pointee_analysis::memory::accesses;
use pointee_analysis::points_to::{Object, Offsets, PointsTo, Targets};
use pointee_ir::{BinaryOp, Builder, CastOp, Edit, Global, Inst, Module, Op, Type, UnnamedAddr, Value};
use pointee_oracle::{Checked, Scratch, X86_64, check_all, pointee, programs, require, run};

#[test]
fn each_object_that_is_touched_is_in_the_set() {
    if let Some(paths) = env::var_os("POINTEE_PROGRAMS") {
        let paths: Vec<_> = env::split_paths(&paths).collect();
        return check_all(&paths, |path| path.display().to_string(), |path, scratch| judge(path, scratch));
    }
    let sources = [
        "matrix/classes.cpp",
        "matrix/library.cpp",
        "matrix/memory.c",
        "traps/classes.cpp",
        "traps/punning.c",
        "touches/hidden.c",
    ];
    let cases: Vec<(PathBuf, _)> =
        sources.into_iter().flat_map(|source| ["-O0", "-O2"].map(|level| (programs(source), level))).collect();
    check_all(
        &cases,
        |(source, level)| format!("{} {level}", source.display()),
        |(source, level), scratch| {
            let (module, is_c) = (scratch.path("input.bc"), source.extension().unwrap() == "c");
            let standard = if is_c { "-std=gnu17" } else { "-std=c++20" };
            run!("clang-22", "-w", level, standard, "-c", "-emit-llvm", source, "-o", &module)?;
            judge(&module, scratch)
        },
    );
}

fn judge(path: &Path, scratch: &Scratch) -> Checked {
    let text = run!(pointee!(), "convert", path)?;
    let module = pointee_text::parse(text.as_bytes(), None).map_err(|error| error.to_string())?;
    let points_to = PointsTo::new(&module);
    let (mut instrumented, mut text) = (module.clone(), Vec::new());
    let probes = Probes::insert(&mut instrumented, &module, &points_to);
    pointee_text::print(&instrumented, &mut text).map_err(|error| error.to_string())?;

    let (object, runtime) = (X86_64.compile(&scratch.write("probed.ll", text), 22, "-O0")?, scratch.path("runtime.o"));
    run!("clang-22", "-O2", "-fno-builtin", "-c", programs("touches/runtime.c"), "-o", &runtime)?;
    X86_64.execute(&[&object, &runtime], &[], scratch)?;

    let touches = fs::read_to_string(scratch.path("touches.txt")).map_err(|_| "nothing was touched")?;
    let (mut missed, mut complete) = (Vec::new(), 0);
    for line in touches.lines() {
        let numbers: Vec<usize> = line.split(' ').map(|number| number.parse().unwrap()).collect();
        let ((function, address), object) = (probes.accesses[numbers[0]], probes.objects[numbers[1]]);
        let found = points_to.targets(&module, Some(function), address);
        let touched = Targets { places: vec![(object, Offsets::exactly(numbers[2] as i64))], is_open: false };
        complete += usize::from(!found.is_open);
        if !points_to.may_overlap(&module, &found, 1, &touched, 1) {
            let address = pointee_text::spell_value(&module, Some(function), address);
            missed.push(format!(
                "{address} in {} touched {:?}, not in {found:?}",
                module[function].name(),
                touched.places
            ));
        }
    }
    let total = touches.lines().count();
    println!("{}: {total} touches, {complete} by complete sets, {} missed", path.display(), missed.len());
    require!(missed.is_empty(), "{:#?}", &missed[..missed.len().min(8)]);
    require!(complete > 0, "no set is complete");
    Ok(())
}

/// What the numbers that the runtime writes stand for.
#[derive(Default)]
struct Probes {
    accesses: Vec<(Global, Value)>,
    objects: Vec<Object>,
}

/// The functions of `programs/touches/runtime.c`.
struct Runtime {
    global: Global,
    heap: Global,
    stack: Global,
    enter: Global,
    leave: Global,
    access: Global,
}

impl Runtime {
    fn declare(module: &mut Module) -> Self {
        let mut declare = |name: &str, result, params: &[Type]| {
            let signature = module.types.function(result, params);
            module.add_function(format!("touches_{name}"), signature)
        };
        Self {
            global: declare("global", Type::VOID, &[Type::PTR, Type::I64, Type::I64]),
            heap: declare("heap", Type::VOID, &[Type::PTR, Type::I64]),
            stack: declare("stack", Type::VOID, &[Type::PTR, Type::I64, Type::I64]),
            enter: declare("enter", Type::I64, &[]),
            leave: declare("leave", Type::VOID, &[Type::I64]),
            access: declare("access", Type::VOID, &[Type::PTR, Type::I64]),
        }
    }
}

impl Probes {
    /// Makes a copy of a module report its objects and its accesses.
    fn insert(copy: &mut Module, module: &Module, points_to: &PointsTo) -> Self {
        let (mut probes, runtime) = (Self::default(), Runtime::declare(copy));
        for (function, _) in module.bodies() {
            let (mut body, mut depth) = (copy.take_body(function).unwrap(), None);
            body.rewrite(copy, |builder, inst| {
                let depth = *depth.get_or_insert_with(|| {
                    if module[function].name() == "main" {
                        probes.name_globals(builder, &runtime, module);
                    }
                    builder.call(runtime.enter, &[])
                });
                let own = Object::Heap(function, inst);
                let allocates = || {
                    let places = points_to.targets(module, Some(function), inst.into()).places;
                    places.iter().any(|&(object, _)| object == own)
                };
                match builder.body[inst].op {
                    Op::Alloca { allocated, .. } => probes.name_variable(builder, &runtime, function, inst, allocated),
                    Op::Call(_) if builder.body[inst].ty == Type::PTR && allocates() => {
                        let arguments = [builder.place(inst), probes.object(builder, own)];
                        builder.call(runtime.heap, &arguments);
                    }
                    Op::Ret | Op::Resume => {
                        builder.call(runtime.leave, &[depth]);
                        builder.place(inst);
                    }
                    _ => probes.watch(builder, &runtime, function, inst),
                }
                Edit::Remove
            });
            copy.set_body(function, body);
        }
        probes
    }

    fn object(&mut self, builder: &Builder<'_>, object: Object) -> Value {
        self.objects.push(object);
        number(builder, self.objects.len() - 1)
    }

    /// A linker may merge the constants whose address is not significant, so those are left out.
    fn name_globals(&mut self, builder: &mut Builder<'_>, runtime: &Runtime, module: &Module) {
        for (global, data) in module.globals().filter(|(_, data)| !data.is_declaration() && !data.is_reserved()) {
            let is_plain = data.unnamed_addr != Some(UnnamedAddr::Global) && data.thread_local.is_none();
            if is_plain && data.variable().is_some() {
                let size = number(builder, module.size_of(data.content).unwrap() as usize);
                let arguments = [global.into(), size, self.object(builder, Object::Global(global))];
                builder.call(runtime.global, &arguments);
            }
        }
    }

    fn name_variable(&mut self, builder: &mut Builder<'_>, runtime: &Runtime, function: Global, inst: Inst, ty: Type) {
        let mut size = number(builder, builder.module.size_of(ty).unwrap() as usize);
        if let Some(&count) = builder.body.operands(inst).first() {
            let count = builder.resize(count, Type::I64, CastOp::ZExt);
            size = builder.binary(BinaryOp::Mul, size, count);
        }
        let arguments = [builder.place(inst), size, self.object(builder, Object::Stack(function, inst))];
        builder.call(runtime.stack, &arguments);
    }

    /// A copy of no bytes may be given any address, so only accesses of a known size count.
    fn watch(&mut self, builder: &mut Builder<'_>, runtime: &Runtime, function: Global, inst: Inst) {
        for access in accesses(builder.module, builder.body, inst) {
            if access.size.is_some_and(|size| size > 0) && builder.type_of(access.address) == Type::PTR {
                builder.call(runtime.access, &[access.address, number(builder, self.accesses.len())]);
                self.accesses.push((function, access.address));
            }
        }
        builder.place(inst);
    }
}

fn number(builder: &Builder<'_>, number: usize) -> Value {
    builder.module.int(Type::I64, number as i64)
}
