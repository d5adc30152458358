// build: clang-22 -c -emit-llvm $IN -o $OUT
// run: opt --pass heap-to-global
// absent: .block
// Each block is renewed behind its user's back: by a callback and by another thread.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static int *sorted, *shared;

static int compare(const void *a, const void *b) {
    sorted = calloc(1, sizeof *sorted);
    return *(const int *)a - *(const int *)b;
}

static void *work(void *unused) {
    shared = calloc(1, sizeof *shared);
    return unused;
}

int main(void) {
    int pair[] = {2, 1};
    compare(pair, pair);
    int *old = sorted;
    *old = 1;
    qsort(pair, 2, sizeof *pair, compare);
    printf("%d\n", *old);

    pthread_t thread;
    work(NULL);
    int *mine = shared;
    *mine = 2;
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
    printf("%d\n", *mine);
}
