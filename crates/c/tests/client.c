// Uses every function of the header as a front end would. Exits with 0 if all is as documented.
#include <pointee.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char SOURCE[] = "define double @first(ptr %p) {\n  %v = load double, ptr %p\n  ret double %v\n}\n";

// Frees the result, which must have this status, and this text in its output or else in its message.
static void expect(PointeeResult *result, PointeeStatus status, const char *text) {
  const char *found = status == POINTEE_STATUS_DONE ? pointee_data(result) : pointee_message(result);
  if (pointee_status(result) != status || !strstr(found, text) || strlen(pointee_data(result)) != pointee_size(result)) {
    fprintf(stderr, "expected `%s`, got status %d: %s\n", text, pointee_status(result), found);
    exit(1);
  }
  pointee_free(result);
}

static PointeeResult *retype(const char *text, uint8_t llvm, const char *consumer) {
  return pointee_retype(text, strlen(text), llvm, consumer, false);
}

int main(void) {
  expect(retype(SOURCE, 0, NULL), POINTEE_STATUS_DONE, "@first(double* %p)");
  expect(pointee_types_json(SOURCE, strlen(SOURCE)), POINTEE_STATUS_DONE, "\"double*\"");

  PointeeResult *bitcode = pointee_retype(SOURCE, strlen(SOURCE), 7, NULL, true);
  expect(pointee_retype(pointee_data(bitcode), pointee_size(bitcode), 14, NULL, false), POINTEE_STATUS_DONE, "double* %p");
  pointee_free(bitcode);

  const char caller[] = "declare double @first(ptr)\ndefine void @g(ptr %p) {\n  call double @first(ptr %p)\n  ret void\n}\n";
  PointeeInput units[] = {{caller, strlen(caller)}, {SOURCE, strlen(SOURCE)}, {"nonsense", 8}};
  expect(pointee_link(units, 2, false, false), POINTEE_STATUS_DONE, "define double @first(ptr %p)");
  PointeeResult *typed[3];
  pointee_retype_units(units, 3, 0, NULL, false, typed);
  expect(typed[0], POINTEE_STATUS_DONE, "@g(double* %p)");
  expect(typed[1], POINTEE_STATUS_DONE, "@first(double* %p)");
  expect(typed[2], POINTEE_STATUS_BAD_INPUT, "1:1: ");
  units[0] = units[1];
  expect(pointee_link(units, 2, false, false), POINTEE_STATUS_BAD_INPUT, "defined both");

  expect(retype("\ndefine nonsense", 0, NULL), POINTEE_STATUS_BAD_INPUT, "2:8: ");
  expect(pointee_retype(NULL, 0, 0, NULL, false), POINTEE_STATUS_BAD_INPUT, "empty");
  expect(retype(SOURCE, 15, NULL), POINTEE_STATUS_BAD_ARGUMENT, "7 to 14");
  expect(retype(SOURCE, 0, "metal"), POINTEE_STATUS_BAD_ARGUMENT, "nvvm");
  expect(retype("declare void @f(<vscale x 2 x i32>)", 7, NULL), POINTEE_STATUS_REFUSED, "@f");
  pointee_free(NULL);
  return 0;
}
