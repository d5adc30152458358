// Calls each operation of operations.txt on edge values, and prints a hash of its results.
#include <stdio.h>
#include <string.h>

enum { LANES = 8, MOST_VALUES = 512 };

typedef struct { unsigned long words[4]; } Value;

struct operation {
  const char *name;
  void (*run)(Value *results, const Value *a, const Value *b, const Value *c, int number);
  // An integer has no exponent.
  int bits, exponent_bits;
};

extern const struct operation operations[];
extern const int operation_count;

static Value values[MOST_VALUES + 3 * LANES];
static int count;

static void set(Value *value, int from, int to) {
  for (int bit = from < 0 ? 0 : from; bit < to; bit++) value->words[bit / 64] |= 1ul << bit % 64;
}

static void add_integers(int bits) {
  const int runs[][2] = {{0, 0}, {0, 1}, {1, 2}, {0, 2}, {0, bits}, {1, bits}, {bits - 1, bits}, {0, bits - 1},
                         {1, bits - 1}, {bits / 2, bits / 2 + 1}, {0, bits / 2}, {bits / 2, bits}, {3, 5}, {0, 6}};
  for (unsigned run = 0; run < sizeof runs / sizeof *runs; run++) set(&values[count++], runs[run][0], runs[run][1]);
  // Ties between two floats, and the integers just above them.
  const int precisions[] = {11, 24, 53, 64, 113};
  for (int tie = 0; tie < 10; tie++) {
    Value *value = &values[count++];
    set(value, bits - 2, bits - 1);
    set(value, bits - 2 - precisions[tie / 2], bits - 1 - precisions[tie / 2]);
    set(value, 0, tie % 2);
  }
  for (unsigned long state = 1; count < 32; count++)
    for (int word = 0; word < 4; word++) values[count].words[word] = state = state * 6364136223846793005 + 1442695040888963407;
}

static void add_floats(int bits, int exponent_bits) {
  const int at = bits - 1 - exponent_bits, stores_one = bits == 80, fraction = at - stores_one;
  const int top = (1 << exponent_bits) - 1, bias = top / 2;
  const int exponents[] = {0, top, bias, 1, top - 1, bias - 15, bias - 1, bias + 1, bias + 7, bias + 15, bias + 31,
                           bias + 32, bias + 63, bias + 64, bias + 127, bias + 190};
  const int runs[][3] = {{0, 0, 0}, {fraction - 1, fraction, 0}, {0, 0, 1}, {0, fraction, 0}, {fraction - 2, fraction - 1, 0},
                         {fraction - 8, fraction - 7, 0}, {fraction - 8, fraction - 7, 1}, {fraction - 11, fraction - 10, 1}};
  for (int index = 0; index < 256; index++) {
    const int exponent = exponents[index / 16], *run = runs[index / 2 % 8];
    if (exponent < 0 || exponent > top) continue;
    Value *value = &values[count++];
    set(value, run[0], run[1]);
    set(value, 0, run[2]);
    set(value, fraction, exponent ? at : 0);
    for (int bit = 0; bit < exponent_bits; bit++) set(value, at + bit, at + bit + (exponent >> bit & 1));
    set(value, bits - index % 2, bits);
  }
}

int main(void) {
  static const int numbers[] = {0, 1, -1, 2, 3, 5, -20, 130, 20000, -2147483647 - 1, 2147483647};
  for (const struct operation *operation = operations; operation < operations + operation_count; operation++) {
    memset(values, count = 0, sizeof values);
    operation->exponent_bits ? add_floats(operation->bits, operation->exponent_bits) : add_integers(operation->bits);
    for (int extra = 0; extra < 3 * LANES; extra++) values[count + extra] = values[extra];
    unsigned long hash = 0;
    for (int a = 0; a < count; a++)
      for (int pick = 0; pick < (count > 32 ? 11 : 32); pick++) {
        // Of floats: both zeros, both infinities, a NaN, 1, the value, its negation and some others.
        const int partners[] = {0, 1, 16, 17, 18, 32, a, a ^ 1, a + 2, a * 37 + 11, a * 101 + 64};
        const int b = count > 32 ? partners[pick] % count : pick;
        Value results[LANES] = {0};
        operation->run(results, &values[a], &values[b], &values[(a * 7 + b * 3) % count], numbers[(a + pick) % 11]);
        for (int word = 0; word < 4 * LANES; word++) hash = (hash ^ hash >> 29 ^ results[word / 4].words[word % 4]) * 0x9e3779b97f4a7c15;
      }
    printf("%s %016lx\n", operation->name, hash);
  }
}
