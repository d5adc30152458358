; pointee retype --for nvvm
target triple = "x86_64-unknown-linux-gnu"
