// Callbacks, out-parameters, an embedded link and an allocator's wrapper.
void *malloc(__SIZE_TYPE__);

struct link { struct link *next, *previous; };
struct node { int key; struct link siblings; struct node *parent; double *weights; };
struct visitor { int (*visit)(struct node *, long *); long total; };

void *allocate(__SIZE_TYPE__ size) { return malloc(size); }

struct node *add(struct node *parent, int key, struct link **first) {
  struct node *node = allocate(sizeof *node);
  node->key = key;
  node->parent = parent;
  node->weights = allocate(key * sizeof(double));
  node->weights[key - 1] = parent->key;
  node->siblings.next = *first;
  *first = &node->siblings;
  return node;
}

int count(struct node *node, long *total) { return *total += node->key; }

void walk(struct link *link, struct visitor *visitor) {
  visitor->visit = visitor->visit ? visitor->visit : count;
  for (; link; link = link->next)
    visitor->visit((struct node *)((char *)link - __builtin_offsetof(struct node, siblings)), &visitor->total);
}
