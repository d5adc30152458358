// The source of list.ll: clang -O2 -S -emit-llvm -fno-discard-value-names list.c
#include <stdlib.h>

struct node {
  double weight;
  struct node *next;
};

struct node *push(struct node *head, double weight) {
  struct node *node = malloc(sizeof *node);
  node->weight = weight;
  node->next = head;
  return node;
}

double second_weight(struct node *list) { return list->next->weight; }
