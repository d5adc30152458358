// Times a job of the C library. Arguments: the job, the file and the number of runs. Prints the best time in seconds.
#include <pointee.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

int main(int argc, char **argv) {
  FILE *file = argc == 4 ? fopen(argv[2], "rb") : NULL;
  if (!file || fseek(file, 0, SEEK_END)) return 1;
  size_t size = ftell(file);
  char *input = malloc(size);
  rewind(file);
  if (fread(input, 1, size, file) != size) return 1;
  double best = 1e9;
  for (int run = atoi(argv[3]); run > 0; run--) {
    double start = now();
    PointeeResult *result = strcmp(argv[1], "types") ? pointee_retype(input, size, 0, NULL, false) : pointee_types_json(input, size);
    if (pointee_status(result) != POINTEE_STATUS_DONE) return 1;
    pointee_free(result);
    double elapsed = now() - start;
    if (elapsed < best) best = elapsed;
  }
  printf("%.9f\n", best);
}
