// Addresses that travel where no pointer type shows them.
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))

struct pair { int *first, *second; };
struct link { struct link *next; };
struct item { int key; struct link link; };

int a, b, c, d, e, f, g;
int *_Atomic shared;
uintptr_t tagged;
union { int *pointer; uint64_t bits; } either;

APART static void *allocate(size_t size) {
  void *block = malloc(size);
  if (!block) abort();
  return block;
}

APART void copy_bytes(void *to, const void *from, size_t size) {
  while (size--) ((char *)to)[size] = ((const char *)from)[size];
}

APART struct pair swapped(struct pair pair) { return (struct pair){pair.second, pair.first}; }

APART void set_all(int count, ...) {
  va_list list;
  va_start(list, count);
  while (count--) *va_arg(list, int *) = count;
  va_end(list);
}

static int by_value(const void *left, const void *right) { return **(int **)left - **(int **)right; }

int main(int count, char **arguments) {
  tagged = (uintptr_t)(count > 1 ? &b : &a) | 1;
  struct pair pair = {&c, &d}, *copy = allocate(sizeof pair);
  copy_bytes(copy, &pair, sizeof pair);
  *(int *)(tagged & ~(uintptr_t)1) = 1;
  *swapped(*copy).first = 2;

  atomic_exchange(&shared, &e);
  either.bits = (uint64_t)atomic_load(&shared);
  set_all(3, either.pointer, &f, &g);

  int **list = allocate(2 * sizeof *list);
  memcpy(list, copy, sizeof *copy);
  list = realloc(list, 64 * sizeof *list);
  list[2] = &a;
  qsort(list, 3, sizeof *list, by_value);
  *list[count] = 3;

  struct item *item = allocate(sizeof *item);
  struct link *volatile head = &item->link;
  ((struct item *)((char *)head - __builtin_offsetof(struct item, link)))->key = 4;
  return *(volatile char *)strchr(strdup("key=value"), '=') != '=';
}
