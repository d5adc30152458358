//! The bodies of generated functions.

use pointee_ir::intrinsic::Slot;
use pointee_ir::{Intrinsic, Type, Version};

use super::Generator;

/// Operands.
impl Generator<'_> {
    fn value(&mut self, ty: Type) -> String {
        let fitting: Vec<_> = self.values.iter().rev().filter(|(own, _)| *own == ty).cloned().collect();
        match self.below(6) {
            0..4 if !fitting.is_empty() => self.pick(&fitting).1,
            0..4 if ty != Type::PTR => self.load(ty),
            _ => self.constant(ty),
        }
    }

    pub(super) fn typed_value(&mut self, ty: Type) -> String {
        format!("{} {}", self.spell(ty), self.value(ty))
    }

    /// The type of a value at hand, so that results get used.
    fn live_type(&mut self) -> Type {
        if self.values.is_empty() || self.below(4) == 3 { self.any_type(0) } else { self.pick(&self.values.clone()).0 }
    }

    fn emit(&mut self, ty: Type, instruction: String) -> String {
        let name = self.fresh("%v");
        if ty == Type::VOID {
            self.line(instruction);
        } else {
            self.line(format_args!("{name} = {instruction}"));
            self.values.push((ty, name.clone()));
        }
        name
    }

    fn load(&mut self, ty: Type) -> String {
        let address = self.typed_value(Type::PTR);
        self.emit(ty, format!("load {}, {address}", self.spell(ty)))
    }

    fn address(&mut self) -> String {
        let pointer = self.pointer();
        self.typed_value(pointer)
    }
}

/// Control flow.
impl Generator<'_> {
    pub(super) fn statements(&mut self, depth: u32) {
        for _ in 0..self.below(if depth == 0 { 24 } else { 5 }) {
            match self.below(20) {
                0 | 1 => {
                    let ty = self.any_type(0);
                    self.load(ty);
                }
                2 | 3 => self.store(),
                4..7 => self.gep(),
                7 => self.allocate(),
                8 | 9 => self.call(),
                10 | 11 => self.intrinsic(),
                12 => self.arithmetic(),
                13 | 14 => self.cast(),
                15 => self.member(),
                16 => self.atomic(),
                17 => self.choose(),
                _ if depth < 2 => self.branch(depth),
                _ => {}
            }
        }
    }

    /// A block that is skipped or repeated, with a phi where its edges meet.
    fn branch(&mut self, depth: u32) {
        let [before, inside, end, after] = ["before", "inside", "end", "after"].map(|stem| self.fresh(stem));
        let (ty, is_loop) = (self.live_type(), self.below(2) == 1);
        let (spelled, first, condition) = (self.spell(ty), self.value(ty), self.typed_value(Type::I1));
        let (carried, outer) = (self.fresh("%carried"), self.values.len());
        let phi = format!("phi {spelled} [ {first}, %{before} ], [ {carried}, %{end} ]");
        self.line(format_args!("br label %{before}\n{before}:\nbr {condition}, label %{inside}, label %{after}"));
        self.line(format_args!("{inside}:"));
        if is_loop {
            self.emit(ty, phi.clone());
        }
        self.statements(depth + 1);
        let last = self.typed_value(ty);
        self.line(format_args!("{carried} = freeze {last}\nbr label %{end}\n{end}:"));
        let exits = if is_loop { format!("{condition}, label %{inside},") } else { String::new() };
        self.line(format_args!("br {exits} label %{after}\n{after}:"));
        self.values.truncate(outer);
        self.emit(ty, phi);
    }

    fn call(&mut self) {
        let ((name, signature), other) = (self.pick(&self.functions.clone()), self.value(Type::PTR));
        let callee = if self.below(3) == 2 { other } else { name };
        let signature = self.pool.types.signature(signature).expect("it is a function type").clone();
        let arguments: Vec<_> = signature.params.iter().map(|&param| self.typed_value(param)).collect();
        let call = format!("{} {callee}({})", self.spell(signature.result), arguments.join(", "));
        if self.below(4) < 3 {
            self.emit(signature.result, format!("call {call}"));
            return;
        }
        let [next, pad, caught] = ["next", "pad", "%caught"].map(|stem| self.fresh(stem));
        let handler = format!("{caught} = landingpad {{ ptr, i32 }} catch ptr @unseen\nresume {{ ptr, i32 }} {caught}");
        self.emit(signature.result, format!("invoke {call} to label %{next} unwind label %{pad}"));
        self.line(format_args!("{pad}:\n{handler}\n{next}:"));
    }

    /// Any intrinsic that computes with plain values. Some have further rules, which leave the module invalid.
    fn intrinsic(&mut self) {
        let forms = Intrinsic::all().filter_map(|intrinsic| intrinsic.form(Version(22)));
        let is_plain = |slot: &Slot| !matches!(slot, Slot::Md | Slot::Token);
        let forms: Vec<_> = forms.filter(|form| form.results.iter().chain(form.params()).all(is_plain)).collect();
        let (form, lanes) = (self.pick(&forms), self.pick(&[2, 4, 3]));
        let mut overloads = Vec::new();
        for slot in form.results.iter().chain(form.params()).filter(|slot| slot.is_overload()) {
            let lane = match slot {
                Slot::AnyInt | Slot::AnyImm => self.integer(),
                Slot::AnyFloat => self.float(),
                Slot::Any | Slot::AnyVector => self.scalar(),
                _ => Type::PTR,
            };
            let is_vector = matches!(slot, Slot::AnyVector | Slot::AnyPtrs) || self.below(8) == 7;
            overloads.push(if is_vector { self.pool.types.vector(lane, lanes) } else { lane });
        }
        let Some(signature) = form.signature(&self.pool, &overloads) else { return };
        let Some(name) = form.name_for(&self.pool.types, signature) else { return };
        let signature = self.pool.types.signature(signature).expect("it is a function type").clone();
        let mut arguments = Vec::new();
        for (slot, &ty) in form.params().iter().zip(&signature.params) {
            let literal = format!("{} {}", self.spell(ty), self.word("1|0"));
            arguments.push(if slot.is_immediate() { literal } else { self.typed_value(ty) });
        }
        self.emit(signature.result, format!("call {} @{name}({})", self.spell(signature.result), arguments.join(", ")));
    }
}

/// Memory.
impl Generator<'_> {
    fn store(&mut self) {
        let ty = self.live_type();
        let (value, address) = (self.typed_value(ty), self.address());
        self.line(format_args!("store {value}, {address}"));
    }

    fn allocate(&mut self) {
        let (ty, size, freed) = (self.any_type(0), self.typed_value(Type::I64), self.typed_value(Type::PTR));
        match self.below(4) {
            0 => self.emit(Type::PTR, format!("alloca {}", self.spell(ty))),
            1 => self.emit(Type::PTR, format!("alloca {}, {size}", self.spell(ty))),
            2 => self.emit(Type::PTR, format!("call ptr @malloc({size})")),
            _ => self.emit(Type::VOID, format!("call void @free({freed})")),
        };
    }

    fn gep(&mut self) {
        let source = if self.below(3) == 0 { Type::I8 } else { self.any_type(0) };
        let (pointer, flag) = (self.pointer(), self.word("inbounds||nuw|inbounds nuw"));
        let base = if self.below(8) == 7 { self.widened(pointer) } else { pointer };
        let mut operands = vec![self.typed_value(base), self.typed_value(Type::I64)];
        let mut reached = source;
        while self.pool.types.is_aggregate(reached) && !self.members(reached).is_empty() && self.below(4) < 3 {
            let index = self.below(self.members(reached).len());
            let is_struct = self.pool.types.struct_body(reached).is_some();
            operands.push(if is_struct { format!("i32 {index}") } else { self.typed_value(Type::I64) });
            reached = self.members(reached)[index];
        }
        self.emit(base, format!("getelementptr {flag} {}, {}", self.spell(source), operands.join(", ")));
    }

    fn atomic(&mut self) {
        let ty = self.pick(&[Type::I32, Type::PTR, Type::I64, Type::I8, Type::I128, Type::FLOAT, Type::HALF]);
        let is_float = self.pool.types.float_kind(ty).is_some();
        let (address, value) = (self.address(), self.typed_value(ty));
        let order = self.word("seq_cst|monotonic|syncscope(\"singlethread\") seq_cst");
        let operation = match ty {
            Type::PTR => "xchg",
            _ if is_float => self.word("fadd|fsub|fmax|fminimum|xchg"),
            _ => self.word("add|nand|umax|uinc_wrap|usub_sat|xchg"),
        };
        match self.below(4) {
            0 => self.emit(ty, format!("load atomic {}, {address} {order}, align 16", self.spell(ty))),
            1 => self.emit(Type::VOID, format!("store atomic {value}, {address} {order}, align 16")),
            2 if !is_float => {
                let pair = self.pool.types.tuple([ty, Type::I1]);
                self.emit(pair, format!("cmpxchg {address}, {value}, {value} {order} monotonic"))
            }
            _ => self.emit(ty, format!("atomicrmw {operation} {address}, {value} {order}")),
        };
    }
}

/// Values.
impl Generator<'_> {
    fn arithmetic(&mut self) {
        let (lane, operation) = match self.below(3) {
            0 => (self.float(), self.word("fadd|fmul fast|frem|fdiv|fcmp olt|fcmp uno")),
            1 => (self.pointer(), self.word("icmp eq|icmp ult")),
            _ => (self.integer(), self.word("add|sub|mul nsw|sdiv|urem|and|or disjoint|shl|icmp samesign ult")),
        };
        let ty = self.widened(lane);
        let result = if operation.contains("cmp") { self.pool.types.with_scalar(ty, Type::I1) } else { ty };
        let (left, right) = (self.typed_value(ty), self.value(ty));
        self.emit(result, format!("{operation} {left}, {right}"));
    }

    fn cast(&mut self) {
        let (from, to) = (self.scalar(), self.scalar());
        let [from_bits, to_bits] = [from, to].map(|ty| self.pool.layout(ty).map_or(0, |layout| layout.bits));
        let sort = |ty| (self.pool.types.is_pointer(ty), self.pool.types.float_kind(ty).is_some());
        const POINTER: (bool, bool) = (true, false);
        const FLOAT: (bool, bool) = (false, true);
        let operation = match (sort(from), sort(to)) {
            (POINTER, FLOAT) | (FLOAT, POINTER) => return,
            (POINTER, POINTER) if from != to => "addrspacecast",
            (POINTER, POINTER) => "bitcast",
            (POINTER, _) => "ptrtoint",
            (_, POINTER) => "inttoptr",
            _ if from_bits == to_bits => "bitcast",
            (FLOAT, FLOAT) if from_bits < to_bits => "fpext",
            (FLOAT, FLOAT) => "fptrunc",
            (FLOAT, _) => self.word("fptosi|fptoui"),
            (_, FLOAT) => self.word("sitofp|uitofp nneg"),
            _ if from_bits < to_bits => self.word("sext|zext nneg"),
            _ => "trunc",
        };
        let from = self.widened(from);
        let (to, value) = (self.pool.types.with_scalar(from, to), self.typed_value(from));
        self.emit(to, format!("{operation} {value} to {}", self.spell(to)));
    }

    fn member(&mut self) {
        let ty = self.live_type();
        let is_vector = self.pool.types.lanes(ty).is_some();
        let members = if is_vector { vec![self.pool.types.scalar(ty)] } else { self.members(ty) };
        if members.is_empty() {
            return;
        }
        let (index, whole) = (self.below(members.len()), self.typed_value(ty));
        let part = self.typed_value(members[index]);
        let (kind, place) =
            if is_vector { ("element", self.typed_value(Type::I32)) } else { ("value", index.to_string()) };
        match self.below(2) {
            0 => self.emit(members[index], format!("extract{kind} {whole}, {place}")),
            _ => self.emit(ty, format!("insert{kind} {whole}, {part}, {place}")),
        };
    }

    fn choose(&mut self) {
        let ty = self.live_type();
        let (condition, first, second) = (self.typed_value(Type::I1), self.typed_value(ty), self.typed_value(ty));
        self.emit(ty, format!("select {condition}, {first}, {second}"));
    }
}
