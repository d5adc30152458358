//! Intrinsics on pointers and memory as plain instructions.

use pointee_ir::IntPredicate::Ne;
use pointee_ir::{Access, Align, CastOp, Flags, Type, Value};

use crate::lower::Emitter;

impl Emitter<'_, '_> {
    pub(super) fn element_address(&self, element: Type, base: Value, index: Value) -> Value {
        self.build(|builder| builder.gep(element, Flags::empty(), base, &[index]))
    }

    /// Steps to the masked address, so that the result keeps the pointer's provenance.
    pub(super) fn mask_pointer(&self, pointer: Value, mask: Value) -> Value {
        let (ty, index) = (self.ty(pointer), self.module.index_type(self.ty(pointer)));
        let address = self.cast(CastOp::PtrToInt, pointer, index);
        let distance = self.sub(self.and(address, self.resize(mask, self.width(index), false)), address);
        self.cast(CastOp::BitCast, self.element_address(Type::I8, pointer, distance), ty)
    }

    /// Stores a pattern `count` times.
    pub(super) fn fill(&self, address: Value, pattern: Value, count: Value, volatile: Value) -> Value {
        self.count_up_to(address, count, |index| {
            let slot = self.element_address(self.ty(pattern), address, index);
            if self.module.is_zero(volatile) {
                self.build(|builder| builder.store(pattern, slot, Access::aligned(Align::ONE)));
            } else {
                self.store_volatile(pattern, slot);
            }
        })
    }

    /// Copies bytes with volatile accesses, which no optimiser turns back into a call of `memcpy`.
    pub(super) fn copy_bytes(&self, to: Value, from: Value, length: Value) -> Value {
        self.count_up_to(to, length, |index| {
            let byte = self.load_volatile(Type::I8, self.element_address(Type::I8, from, index), Align::ONE);
            self.store_volatile(byte, self.element_address(Type::I8, to, index));
        })
    }

    /// Runs `step` for each index below `count`, in the type for offsets from `address`.
    fn count_up_to(&self, address: Value, count: Value, step: impl FnOnce(Value)) -> Value {
        let index_type = self.module.index_type(self.ty(address));
        let count = self.resize(count, self.width(index_type), false);
        self.when(self.icmp(Ne, count, 0), [], || {
            self.repeat([self.module.zero(index_type)], |[index]| {
                step(index);
                let next = self.add(index, 1);
                (self.icmp(Ne, next, count), [next])
            });
            []
        });
        self.nothing()
    }

    /// Loads consecutive elements into the lanes that are on.
    pub(super) fn expanding_load(&self, address: Value, mask: Value, rest: Value) -> Value {
        let (element, one) = (self.module.types.scalar(self.ty(rest)), self.module.int(Type::I32, 1));
        let [vector, _] = self.lanes(mask).zip(0..).fold([rest, address], |[vector, address], (is_on, lane)| {
            self.when(is_on, [vector, address], || {
                let value = self.build(|builder| builder.load(element, address, Access::aligned(Align::ONE)));
                [
                    self.build(|builder| builder.insert_lane(vector, value, lane)),
                    self.element_address(element, address, one),
                ]
            })
        });
        vector
    }

    /// Stores the lanes that are on, one after the other.
    pub(super) fn compressing_store(&self, vector: Value, mut address: Value, mask: Value) -> Value {
        for (is_on, lane) in self.lanes(mask).zip(0..) {
            [address] = self.when(is_on, [address], || {
                let value = self.member(vector, lane);
                self.build(|builder| builder.store(value, address, Access::aligned(Align::ONE)));
                [self.element_address(self.ty(value), address, self.module.int(Type::I32, 1))]
            });
        }
        self.nothing()
    }
}
