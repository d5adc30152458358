// build: clang-22 -g -c -emit-llvm $IN -o $OUT
// run: opt --pass heap-to-global
// expect: @table.block = internal global [3 x %struct.entry]|call void @llvm.memset|DIGlobalVariable(name: "table"
// absent: @calloc(i64 noundef 3
// Unoptimised code, with the block in local variables and helpers. Each round must start from zeros.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct entry {
    char name[8];
    double weight;
};

static struct entry *table;

static void reset(void) {
    struct entry *fresh = calloc(3, sizeof *fresh);
    if (!fresh) abort();
    table = fresh;
}

static void add(struct entry *entry, const char *name) {
    strcat(entry->name, name);
    entry->weight += 0.5;
}

int main(void) {
    printf("%d\n", table == NULL);
    for (int round = 0; round < 3; round++) {
        reset();
        for (int i = 0; i <= round; i++) add(table + 1, "ab");
        puts(table[1].name);
        printf("%g\n", table[1].weight);
    }
}
