// The source of shapes.ll: clang -O1 -g -fno-inline -S -emit-llvm -fdebug-compilation-dir=. shapes.c
#include <stddef.h>
#include <stdlib.h>

struct point { double x, y; };

struct shape {
  char kind;
  double (*area)(struct shape *);
  struct point *corners;
  void *owner;
  struct shape *next;
};

static double triangle_area(struct shape *s) { return s->corners[1].x * s->corners[2].y / 2; }
static double square_area(struct shape *s) { return s->corners[2].x * s->corners[2].y; }

struct shape *shapes;

void add_shape(size_t corners, void *owner) {
  struct shape *s = malloc(sizeof *s);
  s->kind = corners == 3 ? 't' : 's';
  s->area = corners == 3 ? triangle_area : square_area;
  s->corners = calloc(corners, sizeof(struct point));
  s->owner = owner;
  s->next = shapes;
  shapes = s;
}

double total_area(void) {
  double sum = 0;
  for (struct shape *s = shapes; s; s = s->next) sum += s->area(s);
  return sum;
}
