//! What calls show.

use pointee_ir::{Call, Inst, Intrinsic, Value};

use super::{Fact, Reader, Seen};
use crate::pointee::evidence::{Link, Sign};
use crate::pointee::sources::{annotations, debug};
use crate::pointee::table::Table;

impl Reader<'_> {
    pub(super) fn call(&mut self, inst: Inst) {
        let (module, table) = (self.module, self.table);
        let Some(call) = self.body.call(inst) else { return };
        let callee = call.callee.as_global().filter(|&callee| module[callee].content == call.site.signature);
        if let Some(callee) = callee.filter(|&callee| module[callee].is_reserved()) {
            self.stated_pointees(call);
            return self.intrinsic(inst, module[callee].intrinsic(), call.arguments);
        }
        let result = self.is_pointer(self.body[inst].ty).then(|| self.result(inst));
        if let Some(result) = result {
            annotations::allocation(self, inst, result);
        }
        let Some(callee) = callee else { return self.indirect_call(inst, call) };
        let Some((returned, params)) = table.signature(table.content(callee)).split_first() else { return };
        for (param, &argument) in params.iter().zip(call.arguments) {
            if let Some(param) = table.innermost_var(*param) {
                let argument = self.var(argument);
                self.flow(argument, param, Link::Argument);
            }
        }
        if let (Some(returned), Some(result)) = (returned.pointee(), result) {
            self.flow(returned, result, Link::Load);
        }
    }

    fn indirect_call(&mut self, inst: Inst, call: Call) {
        let module = self.module;
        let Some(signature) = module.types.signature(call.site.signature) else { return };
        let first = self.sheet.operands.len() as u32;
        let values = [inst.into()].into_iter().chain(call.arguments.iter().take(signature.params.len()).copied());
        for value in values {
            let var = if self.is_pointer(self.type_of(value)) { self.var(value) } else { Table::NOWHERE };
            self.sheet.operands.push(var);
        }
        self.stated_pointees(call);
        let callee = self.place(call.callee);
        self.holds(callee, Seen::Called(call.site.signature, first), Sign::Call);
        annotations::callee_type(self, inst, callee);
    }

    /// Reads `sret`, `elementtype` and their kin on a call that has no callee to state them.
    fn stated_pointees(&mut self, call: Call) {
        let module = self.module;
        for (&attrs, &argument) in module.attrs[call.site.attrs].params.iter().zip(call.arguments) {
            if let Some(ty) = module.attrs.pointee(attrs) {
                let place = self.place(argument);
                self.holds(
                    place,
                    Seen::Ir(ty),
                    if self.table.record_of(ty).is_some() { Sign::Field } else { Sign::Access },
                );
            }
        }
    }

    fn intrinsic(&mut self, inst: Inst, intrinsic: Option<Intrinsic>, arguments: &[Value]) {
        use Intrinsic::*;
        match (intrinsic, arguments) {
            (Some(Memcpy | Memmove | MemcpyInline), &[to, from, size, ..]) => {
                let (to, from) = (self.var(to), self.var(from));
                self.flow(from, to, Link::Memcpy);
                if let Some(bytes) = self.module.as_unsigned(size).and_then(|size| size.try_into().ok()) {
                    [to, from].into_iter().for_each(|var| self.note(Fact::Size { var, bytes }));
                }
            }
            (Some(Ptrmask | ThreadlocalAddress | LaunderInvariantGroup | StripInvariantGroup), &[pointer, ..])
                if self.is_pointer(self.body[inst].ty) =>
            {
                self.alias(inst, pointer);
            }
            _ if let Some(record) = intrinsic.and_then(Intrinsic::debug_record) => {
                debug::record(self, inst, record, arguments);
            }
            _ if self.is_pointer(self.body[inst].ty) => _ = self.result(inst),
            _ => {}
        }
    }
}
