; pointee convert -v --llvm 19
@table = external constant { [3 x i8*] }
@point = constant i8** getelementptr inbounds ({ [3 x i8*] }, { [3 x i8*] }* @table, i32 0, inrange i32 0, i32 2)
