// build: clang++-22 -O1 -c -emit-llvm $IN -o $OUT
// run: opt --pass heap-to-global
// expect: align 256
// absent: ptr @_ZnwmSt11align_val_t(i64 noundef 256|ptr @_Znam(i64 noundef 40
// Each `new` is an invoke, and its landing pad loses a predecessor.
#include <cstdint>
#include <cstdio>

struct alignas(256) Page {
    int first = 3;
};

struct Trace {
    int step;
    ~Trace() { std::printf("left at %d\n", step); }
};

static Page *page;
static int *numbers;

[[gnu::noinline]] static void start(int count) {
    Trace trace{0};
    page = new Page;
    trace.step = 1;
    numbers = new int[10]();
    trace.step = 2;
    if (count > 5) throw count;
    numbers[count] = page->first;
}

int main(int count, char **) {
    start(count);
    std::printf("%d %d %d\n", numbers[1], numbers[2], page->first);
}
