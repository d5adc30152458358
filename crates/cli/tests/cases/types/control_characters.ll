; pointee types
; Names cannot steer the terminal.
%"struct.\1B[2J" = type { ptr }

define void @"\1B[31m"(ptr %"\07") {
  %field = getelementptr %"struct.\1B[2J", ptr %"\07", i64 1
  ret void
}
