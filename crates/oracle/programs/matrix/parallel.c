// needs: OpenMP
#include "common.h"

int main(void) {
  static int squares[200];
  i64 all = 0;
  double largest = 0;
  int tasks = 0;
#pragma omp parallel for num_threads(2) reduction(+ : all) reduction(max : largest)
  for (int i = 0; i < 200; i++) {
    squares[i] = i * i;
    all += squares[i];
    largest = i * 0.5 > largest ? i * 0.5 : largest;
  }
#pragma omp parallel num_threads(2)
#pragma omp single
  for (int i = 0; i < 8; i++) {
#pragma omp task firstprivate(i)
    {
#pragma omp atomic
      tasks += squares[i];
    }
  }
  printf("%lld %g %d\n", all, largest, tasks);
  return 0;
}
