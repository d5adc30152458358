//! Parameters that take their type from like functions.

use pointee_analysis::pointee::Evidence::{self, Access, Peers};

use crate::expect;

/// Functions that use their first parameter as a `struct pool`.
fn users(names: &[&str], more_params: &str) -> String {
    let user = |name| {
        format!(
            "define ptr @{name}(ptr %p{more_params}) {{
              %field = getelementptr %struct.pool, ptr %p, i64 0, i32 1
              ret ptr %field
            }}\n"
        )
    };
    format!("%struct.pool = type {{ i32, i64 }}\n{}", names.iter().map(user).collect::<String>())
}

#[test]
fn functions_with_one_long_signature_share_their_parameters() {
    let idle = "define ptr @idle(ptr %p, i32 %a, i32 %b) { ret ptr null }";
    expect(&(users(&["a", "b", "c"], ", i32 %a, i32 %b") + idle), &[("idle 0", "struct pool *", Peers)]);
    expect(&(users(&["a", "b"], ", i32 %a, i32 %b") + idle), &[("idle 0", "void *", Evidence::None)]);
}

#[test]
fn functions_whose_names_start_alike_share_their_first_parameter() {
    let others = "define void @pool_lock(ptr %p, ptr %q) { ret void }
                  define void @pool_time(ptr %p) {
                    store double 0.0, ptr %p
                    ret void
                  }
                  define void @queue_lock(ptr %p) { ret void }";
    expect(
        &(users(&["pool_add", "pool_free", "pool_get"], "") + others),
        &[
            ("pool_lock 0", "struct pool *", Peers),
            ("pool_lock 1", "void *", Evidence::None),
            ("pool_time 0", "double *", Access),
            ("queue_lock 0", "void *", Evidence::None),
        ],
    );
}
