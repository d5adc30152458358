// What the programs share. They include no header, so that they build for machines without a C library here too.
#ifdef __cplusplus
extern "C"
#endif
int printf(const char *, ...);

#define APART __attribute__((noinline))
#define COUNT(array) (int)(sizeof(array) / sizeof *(array))

typedef unsigned long long u64;
typedef long long i64;

static u64 sum = 1;

static inline void mix(u64 value) { sum = (sum ^ value ^ sum >> 29) * 0x9e3779b1u; }

// Prints what has been mixed in since the last time.
static inline void show(const char *what) {
  printf("%s %llx\n", what, sum);
  sum = 1;
}
