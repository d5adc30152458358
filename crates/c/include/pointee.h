/* pointee gives LLVM's opaque pointers their types back. Link with -lpointee_c.
 *
 * Every job returns a result, never null, which the caller frees with pointee_free. Jobs may run on many threads
 * at once. This file is generated from src/lib.rs. */

#ifndef POINTEE_H
#define POINTEE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// How a job ended.
typedef enum PointeeStatus {
  POINTEE_STATUS_DONE = 0,
  // The input is not valid IR.
  POINTEE_STATUS_BAD_INPUT = 1,
  // A version or consumer that the job does not take.
  POINTEE_STATUS_BAD_ARGUMENT = 2,
  // A fault of pointee's own.
  POINTEE_STATUS_BUG = 3,
  // The target cannot express the module.
  POINTEE_STATUS_REFUSED = 4,
} PointeeStatus;

// The output of a job, or why there is none.
typedef struct PointeeResult PointeeResult;

// Text, bitcode, or an object file or archive that holds bitcode.
typedef struct PointeeInput {
  const void *data;
  size_t size;
} PointeeInput;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Retypes text or bitcode.
//
// `llvm` is a version from 7 to 14, or 0 for 14 or the consumer's own. `consumer` is "nvvm", "spir" or null.
// The output is bitcode if `bitcode` is set, else text.
//
// # Safety
//
// `input` points to `size` bytes. `consumer` is null or ends with a zero byte.
struct PointeeResult *pointee_retype(const void *input, size_t size, uint8_t llvm, const char *consumer, bool bitcode);

// Recovers the types of text or bitcode, as the JSON that `pointee types --json` writes.
//
// # Safety
//
// `input` points to `size` bytes.
struct PointeeResult *pointee_types_json(const void *input, size_t size);

// Links some inputs into one module, for `pointee_retype` or `pointee_types_json` to take.
//
// A member of an archive comes in if it defines a symbol that is needed, or with `whole_archive` in any case.
//
// # Safety
//
// `inputs` points to `count` inputs, and each one's `data` to its `size` bytes.
struct PointeeResult *pointee_link(const struct PointeeInput *inputs, size_t count, bool whole_archive, bool bitcode);

// Retypes each input with the types of the whole program, so that they agree on every struct and signature.
//
// Each input holds one module, and gets one of the `count` entries of `results`. One that is bad stops no other. The
// remaining arguments are those of `pointee_retype`.
//
// # Safety
//
// As for `pointee_link` and `pointee_retype`. `results` has room for `count` pointers.
void pointee_retype_units(const struct PointeeInput *inputs,
                          size_t count,
                          uint8_t llvm,
                          const char *consumer,
                          bool bitcode,
                          struct PointeeResult **results);

// How the job ended.
enum PointeeStatus pointee_status(const struct PointeeResult *result);

// The output, which is empty unless the job is done. A zero byte follows it. It lives as long as the result.
const char *pointee_data(const struct PointeeResult *result);

// The size of the output, without the zero byte.
size_t pointee_size(const struct PointeeResult *result);

// The error, or for a job that is done its warnings and notes, a line each. It lives as long as the result.
const char *pointee_message(const struct PointeeResult *result);

// Frees a result, or does nothing with null.
void pointee_free(struct PointeeResult *result);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* POINTEE_H */
