//! Makes the text of a module from a string of choices. It need not run, so operands are picked by type alone.

mod instructions;

use std::fmt::Write;

use arbitrary::Unstructured;
use pointee_ir::{FloatKind, Module, Type, TypeKind};

const TARGETS: &[(&str, &str)] = &[
    ("x86_64-unknown-linux-gnu", "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"),
    ("aarch64-unknown-linux-gnu", "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"),
    (
        "i686-unknown-linux-gnu",
        "e-m:e-p:32:32-p270:32:32-p271:32:32-p272:64:64-i128:128-f64:32:64-f80:32-n8:16:32-S128",
    ),
    ("x86_64-pc-windows-msvc", "e-m:w-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"),
    ("s390x-unknown-linux-gnu", "E-m:e-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64"),
    ("wasm32-unknown-wasi", "e-m:e-p:32:32-p10:8:8-p20:8:8-i64:64-i128:128-n32:64-S128-ni:1:10:20"),
    ("nvptx64-nvidia-cuda", "e-p6:32:32-i64:64-i128:128-v16:16-v32:32-n16:32:64"),
    ("spir64-unknown-unknown", "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"),
];

const PRELUDE: &str = "%opaque = type opaque
declare noalias ptr @malloc(i64) allockind(\"alloc,uninitialized\") allocsize(0) \"alloc-family\"=\"malloc\"
declare void @free(ptr allocptr captures(none)) allockind(\"free\") \"alloc-family\"=\"malloc\"
declare i32 @personality(...)
@unseen = external global %opaque
";

struct Generator<'a> {
    choices: Unstructured<'a>,
    /// Only a pool of types.
    pool: Module,
    structs: Vec<Type>,
    /// The names of variables and functions, all in address space 0.
    globals: Vec<String>,
    /// Each function's name and type.
    functions: Vec<(String, Type)>,
    /// The values that the next instruction may use.
    values: Vec<(Type, String)>,
    next_name: usize,
    text: String,
}

pub fn generate(choices: &[u8]) -> String {
    let mut generator = Generator {
        choices: Unstructured::new(choices),
        pool: pointee_text::parse(b"declare void @f(ptr)", None).unwrap(),
        structs: Vec::new(),
        globals: vec!["@unseen".into()],
        functions: Vec::new(),
        values: Vec::new(),
        next_name: 0,
        text: String::new(),
    };
    generator.module();
    generator.text
}

/// Choices. When they run out, each gives its first option.
impl Generator<'_> {
    fn below(&mut self, bound: usize) -> usize {
        self.choices.choose_index(bound).expect("there is an option")
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    /// One of some phrases that `|` separates.
    fn word(&mut self, options: &'static str) -> &'static str {
        self.pick(&options.split('|').collect::<Vec<_>>())
    }

    fn line(&mut self, line: impl std::fmt::Display) {
        writeln!(self.text, "{line}").unwrap();
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.next_name += 1;
        format!("{stem}{}", self.next_name)
    }
}

/// Types and constants.
impl Generator<'_> {
    fn spell(&self, ty: Type) -> String {
        pointee_text::spell_type(&self.pool, ty)
    }

    fn integer(&mut self) -> Type {
        let bits = self.pick(&[32, 64, 8, 32, 64, 1, 16, 128, 24, 200]);
        self.pool.types.int(bits)
    }

    fn float(&mut self) -> Type {
        use FloatKind::*;
        let kind = self.pick(&[Float, Double, Float, Double, Half, BFloat, Fp128]);
        self.pool.types.intern(TypeKind::Float(kind))
    }

    fn pointer(&mut self) -> Type {
        let space = self.pick(&[0, 0, 0, 0, 0, 1, 3]);
        self.pool.pointer_to(Type::I8, space)
    }

    /// A scalar, or now and then a vector of it.
    fn widened(&mut self, lane: Type) -> Type {
        match self.pick(&[0, 0, 0, 0, 2, 3, 4]) {
            0 => lane,
            lanes => self.pool.types.vector(lane, lanes),
        }
    }

    fn scalar(&mut self) -> Type {
        match self.below(5) {
            0 | 1 => self.pointer(),
            2 | 3 => self.integer(),
            _ => self.float(),
        }
    }

    fn any_type(&mut self, depth: u32) -> Type {
        match self.below(if depth < 2 { 9 } else { 5 }) {
            0..4 => self.scalar(),
            4 => {
                let lane = self.scalar();
                self.widened(lane)
            }
            5 => {
                let (element, length) = (self.any_type(depth + 1), self.below(4));
                self.pool.types.array(element, length as u64)
            }
            6 => {
                let fields = self.types(4, depth + 1);
                self.pool.types.tuple(fields)
            }
            _ if self.structs.is_empty() => Type::PTR,
            _ => self.pick(&self.structs.clone()),
        }
    }

    fn types(&mut self, bound: usize, depth: u32) -> Vec<Type> {
        (0..self.below(bound)).map(|_| self.any_type(depth)).collect()
    }

    fn members(&self, ty: Type) -> Vec<Type> {
        let types = &self.pool.types;
        (0..types.member_count(ty).unwrap_or(0)).filter_map(|index| types.member(ty, index)).collect()
    }

    fn constant(&mut self, ty: Type) -> String {
        match (self.below(8), self.pool.types[ty].clone()) {
            (0, _) => self.word("zeroinitializer|poison|undef").into(),
            (1, TypeKind::Int(bits)) => format!("ptrtoint (ptr {} to i{bits})", self.constant(Type::PTR)),
            (_, TypeKind::Int(1)) => self.word("true|false").into(),
            (_, TypeKind::Int(_)) => self.word("1|0|8|-1|4|16|3|-8|24").into(),
            (_, TypeKind::Float(kind)) if kind != FloatKind::Fp128 => self.word("1.0|-0.0|2.5").into(),
            (1, _) if ty == Type::PTR => {
                format!("getelementptr (i8, ptr {}, i64 {})", self.constant(ty), self.word("8|4|16|-8|1"))
            }
            (_, _) if ty == Type::PTR => self.pick(&self.globals.clone()),
            (_, TypeKind::Pointer { .. }) => {
                format!("addrspacecast (ptr {} to {})", self.constant(Type::PTR), self.spell(ty))
            }
            (_, TypeKind::Vector { element, .. }) => format!("splat ({})", self.typed_constant(element)),
            (_, kind) if self.pool.types.is_aggregate(ty) => {
                let members: Vec<_> = self.members(ty).into_iter().map(|member| self.typed_constant(member)).collect();
                let is_packed = self.pool.types.struct_body(ty).is_some_and(|body| body.packed);
                match kind {
                    TypeKind::Array { .. } => format!("[{}]", members.join(", ")),
                    _ if is_packed => format!("<{{ {} }}>", members.join(", ")),
                    _ => format!("{{ {} }}", members.join(", ")),
                }
            }
            _ => "zeroinitializer".into(),
        }
    }

    fn typed_constant(&mut self, ty: Type) -> String {
        format!("{} {}", self.spell(ty), self.constant(ty))
    }
}

/// The module's outline.
impl Generator<'_> {
    fn module(&mut self) {
        let (triple, layout) = self.pick(TARGETS);
        self.line(format_args!("target datalayout = \"{layout}\"\ntarget triple = \"{triple}\"\n{PRELUDE}"));
        for _ in 0..self.below(4) {
            self.named_struct();
        }
        let variables: Vec<_> = (0..self.below(4)).map(|_| self.fresh("@g")).collect();
        self.globals.extend(variables.iter().cloned());
        for _ in 0..=self.below(4) {
            let (name, params) = (self.fresh("@f"), self.types(5, 1));
            let result = if self.below(3) == 0 { Type::VOID } else { self.any_type(1) };
            self.globals.push(name.clone());
            self.functions.push((name, self.pool.types.function(result, params)));
        }
        for name in variables {
            let (kind, ty) = (self.word("global|internal global|constant|weak global"), self.any_type(0));
            let initializer = self.typed_constant(ty);
            self.line(format_args!("{name} = {kind} {initializer}"));
        }
        for (name, signature) in self.functions.clone() {
            self.function(&name, signature);
        }
    }

    fn named_struct(&mut self) {
        let (name, fields, packed) = (self.fresh("struct.s"), self.types(6, 1), self.below(6) == 5);
        let ty = self.pool.types.declare_struct(name.as_bytes());
        let spelled = fields.iter().map(|&field| self.spell(field)).collect::<Vec<_>>().join(", ");
        let (open, close) = if packed { ("<{", "}>") } else { ("{", "}") };
        self.line(format_args!("%{name} = type {open} {spelled} {close}"));
        self.pool.types.define_struct(ty, pointee_ir::StructBody { fields: fields.into(), packed });
        self.structs.push(ty);
    }

    fn function(&mut self, name: &str, signature: Type) {
        let signature = self.pool.types.signature(signature).expect("it is a function type").clone();
        self.values.clear();
        let mut params = Vec::new();
        for ty in signature.params {
            let attribute = match self.below(6) {
                1 if ty == Type::PTR => {
                    let pointee = self.any_type(0);
                    format!("byval({})", self.spell(pointee))
                }
                2 if ty == Type::PTR => self.word("noalias|captures(none)|dereferenceable(24)|align 8").into(),
                3 => "noundef".into(),
                _ => String::new(),
            };
            let param = self.fresh("%p");
            params.push(format!("{} {attribute} {param}", self.spell(ty)));
            self.values.push((ty, param));
        }
        let header = format!("{} {name}({})", self.spell(signature.result), params.join(", "));
        if self.below(6) == 5 {
            return self.line(format_args!("declare {header}"));
        }
        let (linkage, attribute) = (self.word("|internal|linkonce_odr"), self.word("|nounwind|memory(read)|norecurse"));
        self.line(format_args!("define {linkage} {header} {attribute} personality ptr @personality {{"));
        self.statements(0);
        let result = if signature.result == Type::VOID { "void".into() } else { self.typed_value(signature.result) };
        self.line(format_args!("ret {result}\n}}"));
    }
}
