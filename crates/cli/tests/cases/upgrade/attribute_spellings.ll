; pointee convert -v --llvm 21
declare void @f(i8* nocapture) argmemonly readonly "no-frame-pointer-elim"="true" "null-pointer-is-valid"="true"
