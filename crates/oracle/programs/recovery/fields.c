struct counter { long hits, misses; };
struct table {
  int id;
  union { long i; double f; } u;
  unsigned ready : 1, kind : 7;
  struct counter stats[4], total;
  _Atomic int users;
};
void set(struct table *t, int i, struct counter *c) {
  t->u.f = 1;
  t->kind = 2;
  t->stats[i].misses = 3;
  t->total = *c;
  __builtin_memset(c, 0, sizeof *c);
  t->users++;
}
