// Atomics, thread-local and heap objects, punning, and pointers that step out of their field.
#include "common.h"

void *malloc(__SIZE_TYPE__);
void free(void *);

struct link { struct link *next; };
struct item { short id; double weight; struct link link; char name[]; };
struct state { char buffer[4096]; int x, y; };

static struct state *state;
static _Thread_local int calls = 5;
static _Atomic float atomic_float = 1.5f;
static struct { int first[3], second[5]; } adjacent;

#define ATOMICS(T, name)                                                                        \
  APART void name(T *cell, T value) {                                                           \
    mix(__atomic_fetch_add(cell, value, __ATOMIC_RELAXED)), mix(__atomic_fetch_nand(cell, 3, __ATOMIC_ACQ_REL)); \
    mix(__atomic_fetch_max(cell, value, __ATOMIC_SEQ_CST)), mix(__atomic_exchange_n(cell, 9, __ATOMIC_ACQUIRE)); \
    T expected = value;                                                                         \
    mix(__atomic_compare_exchange_n(cell, &expected, 4, 0, __ATOMIC_RELAXED, __ATOMIC_ACQUIRE)); \
    __atomic_store_n(cell, expected + value, __ATOMIC_RELEASE);                                 \
    mix(__atomic_load_n(cell, __ATOMIC_SEQ_CST));                                               \
  }

ATOMICS(signed char, atomic_bytes)
ATOMICS(unsigned short, atomic_shorts)
ATOMICS(int, atomic_ints)
ATOMICS(i64, atomic_longs)

APART struct link *push(struct link **head, int id, const char *name) {
  struct item *item = malloc(sizeof *item + 8);
  *item = (struct item){id, id / 2.0};
  __builtin_memcpy(item->name, name, 8);
  item->link.next = __atomic_exchange_n(head, &item->link, __ATOMIC_SEQ_CST);
  calls++;
  return &item->link;
}

APART void drain(struct link *link) {
  while (link) {
    struct item *item = (struct item *)((char *)link - __builtin_offsetof(struct item, link));
    printf("%d %g %s\n", item->id, item->weight, item->name);
    link = link->next;
    free(item);
  }
}

APART void start(void) { state = malloc(sizeof *state); }
APART void place(int x, int y) { state->x = x, state->y = y, state->buffer[x] = y; }
APART void move(void) { state->x += 10, state->y += 20; }
APART void shifted(int i) { adjacent.second[i - 2] += i, adjacent.first[i % 3] -= i; }

APART void *tagged(void *pointer) {
  __UINTPTR_TYPE__ bits = (__UINTPTR_TYPE__)pointer | 1;
  return __builtin_align_down((char *)bits, 2);
}

int main(void) {
  signed char c = 1;
  unsigned short s = 2;
  int i = 3;
  _Alignas(8) i64 l = 4;
  for (int value = -2; value < 12; value += 3)
    atomic_bytes(&c, value), atomic_shorts(&s, value), atomic_ints(&i, value), atomic_longs(&l, value);
  atomic_float += 2, atomic_float *= 3;
  mix((int)(atomic_float * 2));
  show("atomics");

  struct link *head = 0;
  push(&head, 1, "first\0\0"), push(&head, 2, "second\0");
  drain(tagged(head));
  start(), place(1, 2), move();
  for (int k = 2; k < 7; k++) shifted(k);
  char padded[300];
  __builtin_memset_inline(padded, calls, 200);
  __builtin_memcpy_inline(padded + 200, padded + 50, 100);
  __builtin_memmove(padded + 1, padded, 40);
  printf("%d %d %d %d %d %d\n", state->x, state->y, state->buffer[1], adjacent.first[2], adjacent.second[4], padded[299]);
  return 0;
}
