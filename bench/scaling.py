"""Looks for what grows faster than the input: each shape is timed at one size and at ten times that."""

from collections.abc import Callable, Iterator
from pathlib import Path

from .common import POINTEE, run, table
from .speed import JOBS
from .timing import race

Lines = Iterator[str]


def one_huge_function(n: int) -> Lines:
    yield "%node = type { i32, ptr }\ndefine ptr @walk(ptr %p0) {\nbr label %b0"
    for i in range(n):
        yield f"b{i}:\n%f{i} = getelementptr inbounds %node, ptr %p{i}, i64 0, i32 1\n%p{i + 1} = load ptr, ptr %f{i}"
        yield f"%end{i} = icmp eq ptr %p{i + 1}, null\nbr i1 %end{i}, label %out, label %b{i + 1}"
    yield f"b{n}:\nret ptr %p{n}\nout:\nret ptr null\n}}"


def tiny_functions(n: int) -> Lines:
    for i in range(n):
        yield f"define i32 @f{i}(ptr %p) {{\n%v = load i32, ptr %p\nret i32 %v\n}}"


def switch_and_phi(n: int) -> Lines:
    yield from (f"@g{i} = global i{32 << i % 2} 0" for i in range(n))
    yield "define ptr @pick(i32 %x) {\nentry:\nswitch i32 %x, label %out ["
    yield from (f"i32 {i}, label %b{i}" for i in range(n))
    yield "]"
    yield from (f"b{i}:\nbr label %out" for i in range(n))
    yield "out:\n%p = phi ptr [ null, %entry ]" + "".join(f", [ @g{i}, %b{i} ]" for i in range(n)) + "\nret ptr %p\n}"


def wide_struct(n: int) -> Lines:
    yield f"%wide = type {{ {', '.join(['ptr'] * n)} }}\n@w = global %wide zeroinitializer"
    yield "define void @fill(ptr %p) {\n%first = getelementptr %wide, ptr %p, i64 1"
    for i in range(n):
        yield f"%f{i} = getelementptr inbounds i8, ptr %p, i64 {8 * i}\n%q{i} = load ptr, ptr %f{i}"
        yield f"store i{32 << i % 2} 0, ptr %q{i}"
    yield "ret void\n}"


def pointer_table(n: int) -> Lines:
    entries = ", ".join(f"ptr getelementptr inbounds (i8, ptr @data, i64 {4 * i})" for i in range(n))
    yield f"@data = global [{n} x i32] zeroinitializer\n@table = global [{n} x ptr] [{entries}]"


def call_chain(n: int) -> Lines:
    for i in range(n):
        yield f"define internal ptr @f{i}(ptr %p) {{\n%r = call ptr @f{i + 1}(ptr %p)\nret ptr %r\n}}"
    yield f"define internal ptr @f{n}(ptr %p) {{\nstore double 0.0, ptr %p\nret ptr %p\n}}"


def one_void_pointer(n: int) -> Lines:
    yield "@any = global ptr null\ndefine void @keep(ptr %p) {\nstore ptr %p, ptr @any\nret void\n}"
    for i in range(n):
        yield f"%s{i} = type {{ i32, ptr }}\ndefine ptr @f{i}(ptr %p) {{\ncall void @keep(ptr %p)"
        yield f"%a = getelementptr %s{i}, ptr %p, i64 0, i32 1\n%q = load ptr, ptr @any\nstore ptr %q, ptr %a"
        yield f"%b = getelementptr %s{i}, ptr %q, i64 0, i32 1\nret ptr %b\n}}"


SHAPES: dict[Callable[[int], Lines], int] = {
    one_huge_function: 100_000,
    tiny_functions: 100_000,
    switch_and_phi: 50_000,
    wide_struct: 10_000,
    pointer_table: 1_000_000,
    call_chain: 100_000,
    one_void_pointer: 50_000,
}


def measure(scratch: Path, runs: int) -> None:
    def row(shape: Callable[[int], Lines]) -> list[str]:
        sizes = []
        for n in (SHAPES[shape] // 10, SHAPES[shape]):
            sizes.append(files := {"ll": scratch / f"{n}.ll", "bc": scratch / f"{n}.bc", "out": scratch / "output"})
            files["ll"].write_text("\n".join(shape(n)) + "\n")
            run(POINTEE, "convert", files["ll"], "-o", files["bc"])
        costs = {
            job: race([[POINTEE, *(word.format(**files) for word in ours.split())] for files in sizes], runs)
            for job, (ours, _) in JOBS.items()
        }
        time = max((large.seconds / small.seconds, job) for job, (small, large) in costs.items())
        memory = max((large.mebibytes / small.mebibytes, job) for job, (small, large) in costs.items())
        name = f"{shape.__name__.replace('_', ' ')}, {SHAPES[shape]:,}"
        return [name, str(costs["retype to text"][1]), *(f"{growth:.1f}× ({job})" for growth, job in (time, memory))]

    table("Ten times the input", ["Shape, size", "`retype`", "Worst growth in time", "In memory"], map(row, SHAPES))
