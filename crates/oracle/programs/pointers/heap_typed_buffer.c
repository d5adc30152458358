// build: clang-14 -g -c -emit-llvm $IN -o $OUT
// run: opt --pass heap-to-global,fold-addresses,ptrtoaddr
// expect: internal global [5 x i32] zeroinitializer, align 16|@llvm.memset.p0i8.i64|ptrtoint
// absent: @calloc(i64 noundef 5
// Typed input stays typed, and keeps the cast that LLVM 14 has no other spelling for.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static void *counts;

int main(void) {
    for (int round = 0; round < 2; round++) {
        counts = calloc(5, sizeof(int));
        ((int *)counts)[4] += 7;
        printf("%d\n", ((int *)counts)[4]);
    }
    printf("%d\n", (uintptr_t)stdout % 4 == 0);
}
