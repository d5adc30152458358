// Writes a line `access object offset` to touches.txt for the objects that each access of a program reaches.
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>

enum { UNNAMED = -1, MOST_ACCESSES = 1 << 20, MOST_PLACES = 24, MOST_VARIABLES = 1 << 16 };

struct block { char *start; long size, object; };

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t), __libc_free(void *);

// Globals and heap blocks. The tree allocates too, so `is_busy` keeps its own blocks out.
static void *tree;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static __thread int is_busy;
static __thread struct block stack[MOST_VARIABLES];
static __thread long depth;

static void begin(void) { is_busy = 1, pthread_mutex_lock(&lock); }
static void end(void) { pthread_mutex_unlock(&lock), is_busy = 0; }

static int compare(const void *left, const void *right) {
  const struct block *a = left, *b = right;
  return a->start + a->size <= b->start ? -1 : b->start + b->size <= a->start;
}

static struct block *find(void *address) {
  struct block **found = tfind(&(struct block){address, 1, 0}, &tree, compare);
  return found ? *found : 0;
}

static void *add(void *start, long size, long object) {
  if (!start || !size || is_busy) return start;
  begin();
  struct block *block = __libc_malloc(sizeof *block);
  *block = (struct block){start, size, object};
  tsearch(block, &tree, compare);
  end();
  return start;
}

static void forget(void *start) {
  if (!start || is_busy) return;
  begin();
  struct block *block = find(start);
  if (block) tdelete(block, &tree, compare), __libc_free(block);
  end();
}

void *malloc(size_t size) { return add(__libc_malloc(size), size, UNNAMED); }
void *calloc(size_t count, size_t size) { return add(__libc_calloc(count, size), count * size, UNNAMED); }
void *realloc(void *old, size_t size) { return forget(old), add(__libc_realloc(old, size), size, UNNAMED); }
void free(void *start) { forget(start), __libc_free(start); }

void touches_global(void *start, long size, long object) { add(start, size, object); }

// A block is named after the outermost allocating call that returns it.
void touches_heap(void *start, long object) {
  begin();
  struct block *block = find(start);
  if (block && block->start == start) block->object = object;
  end();
}

long touches_enter(void) { return depth; }
void touches_leave(long outer) { depth = outer; }

void touches_stack(void *start, long size, long object) {
  if (depth < MOST_VARIABLES) stack[depth++] = (struct block){start, size, object};
}

static void record(long access, struct block *block, char *address) {
  static struct { int count, objects[MOST_PLACES], offsets[MOST_PLACES]; } seen[MOST_ACCESSES];
  static int file;
  int offset = address - block->start, offsets = 0, *count = &seen[access].count;
  for (int place = 0; place < *count; place++) {
    if (seen[access].objects[place] != block->object) continue;
    if (seen[access].offsets[place] == offset || ++offsets == 3) return;
  }
  if (*count == MOST_PLACES) return;
  seen[access].objects[*count] = block->object, seen[access].offsets[(*count)++] = offset;
  if (!file) file = open("touches.txt", O_WRONLY | O_CREAT, 0644);
  dprintf(file, "%ld %ld %d\n", access, block->object, offset);
}

void touches_access(char *address, long access) {
  // A hot access is sampled.
  static unsigned runs[MOST_ACCESSES];
  if (runs[access]++ > 500 && runs[access] % 509) return;
  begin();
  struct block *block = find(address);
  for (long index = depth - 1; index >= 0 && !block; index--) {
    if (!compare(&(struct block){address, 1, 0}, &stack[index])) block = &stack[index];
  }
  if (block && block->object != UNNAMED) record(access, block, address);
  end();
}
