"""Reads the types of a module's slots from its text, and judges one module's against another's.

A slot is a parameter or result of a defined function, a defined global, a struct field or a named alloca. It is
scored if it is a pointer (or an array of them) in both the reference and the opaque input, and the source does not
declare it void* or char*, so that answering i8* everywhere scores zero. A scored slot is

  exact   the source's type; struct names are compared without prefix, template arguments or suffix
  vague   true but less specific (i8*, or a %shape.N made from accesses), or missing
  wrong   another type
"""

import re
from typing import TypeAlias

# A name, or a constructor with its parts: ("ptr", pointee), ("fn", result, *parameters), ("[4", element), ...
Type: TypeAlias = "str | tuple[Type, ...]"
# The kind, the owner and the position. An owner includes its arity, so that changed signatures do not pair up.
Slot: TypeAlias = tuple[str, tuple[object, ...], int | str]

NAME = r'(?:"[^"]*"|[-\w$.]+)'
TOKEN = re.compile(rf"\s*([%@]{NAME}|\.\.\.|\w+|\S)")
TYPE_START = re.compile(r"i\d+$|(void|half|bfloat|float|double|x86_fp80|fp128|ptr|metadata|token)$|[%\[{<]")
TEMPORARY = re.compile(r"%(\d+$|retval|.*\.addr\d*$|(ref|agg)\.tmp|tmp\d*$)")
CLOSE = {"(": ")", "[": "]", "{": "}", "<": ">"}
BYTE_POINTER: Type = ("ptr", "i8")
# What clang 14 writes where it has no type to give: void*, char*, an incomplete function, a vtable entry.
UNTYPED: set[Type] = {BYTE_POINTER, ("ptr", ("struct",)), ("ptr", ("fn", "i32", "..."))}
VAGUE: set[Type] = {BYTE_POINTER, ("ptr", "%shape")}


def plain_name(name: str) -> str:
    name = re.sub(r"^(struct|class|union)\.|(\.base|\.\d+)+$", "", name.strip('%"'))
    while (shorter := re.sub(r"<[^<>]*>", "", name)) != name:
        name = shorter
    return "%" + name


class Tokens:
    def __init__(self, text: str):
        self.rest: list[str] = [*TOKEN.findall(text), ""][::-1]

    def peek(self) -> str:
        return self.rest[-1]

    def skip(self) -> None:
        """Skip one token, or one bracketed group."""
        if close := CLOSE.get(self.rest.pop()):
            while self.peek() != close:
                self.skip()
            self.rest.pop()

    def types_until(self, close: str) -> list[Type]:
        types = []
        while self.peek() != close:
            types.append(self.type())
            while self.peek() not in (",", close):
                self.skip()
            if self.peek() == ",":
                self.rest.pop()
        self.rest.pop()
        return types

    def first_type(self) -> Type:
        while not TYPE_START.match(self.peek()):
            self.skip()
            if self.peek() == "(":
                self.skip()
        return self.type()

    def type(self) -> Type:
        token = self.rest.pop()
        found: Type = token
        if token == "{":
            found = ("struct", *self.types_until("}"))
        elif token == "<" and self.peek() == "{":
            found = self.types_until(">")[0]
        elif token in ("[", "<"):
            length, _ = self.rest.pop(), self.rest.pop()
            found = (f"{token}{length}", *self.types_until(CLOSE[token]))
        elif token[0] == "%":
            found = plain_name(token)
        while self.peek() in ("*", "(", "addrspace"):
            token = self.rest.pop()
            if token == "addrspace":
                self.skip()
            else:
                found = ("ptr", found) if token == "*" else ("fn", found, *self.types_until(")"))
        return found


def slots(module: str) -> dict[Slot, Type]:
    found: dict[Slot, Type] = {}
    structs: dict[str, list[Type]] = {}
    function = ""
    for line in re.findall(r"^(?:define |[%@]|  %\S+ = alloca ).*", module, re.MULTILINE):
        if line[0] == "d":
            tokens = Tokens(line)
            result, function, _ = tokens.first_type(), tokens.rest.pop(), tokens.rest.pop()
            parameters = tokens.types_until(")")
            owner = (function, *(ty if isinstance(ty, str) and ty != "ptr" else "" for ty in parameters))
            found["result", owner, 0] = result
            found.update({("parameter", owner, index): ty for index, ty in enumerate(parameters)})
        elif line[0] == " ":
            name, rest = line.split(" = alloca ")
            if not TEMPORARY.search(name):
                found["local", (function,), name.strip()] = Tokens(rest).first_type()
        elif match := re.match(rf"(%{NAME}) = type (<?\{{.*)", line):
            structs.setdefault(plain_name(match[1]), []).append(Tokens(match[2]).type()[1:])
        elif match := re.match(rf"(@{NAME}) = (?!external|private)[^\"]*?\b(?:global|constant) (.+)", line):
            found["global", (match[1],), 0] = Tokens(match[2]).type()
    for name, (body, *namesakes) in structs.items():
        if not namesakes and not name.endswith("anon"):
            found.update({("field", (name, len(body)), index): ty for index, ty in enumerate(body)})
    return found


def element(ty: Type) -> Type:
    return element(ty[1]) if isinstance(ty, tuple) and str(ty[0]).startswith("[") else ty


def is_pointer(ty: Type) -> bool:
    return isinstance(ty, tuple) and ty[0] == "ptr"


def matches(truth: Type, answer: Type, allow_vague: bool = False) -> bool:
    if is_pointer(truth) and is_pointer(answer) and (truth in UNTYPED or allow_vague and answer in VAGUE):
        return True
    if isinstance(truth, tuple) and isinstance(answer, tuple) and len(truth) == len(answer):
        return all(matches(ours, theirs, allow_vague) for ours, theirs in zip(truth, answer, strict=True))
    return truth == answer


def verdict(truth: Type, answer: Type) -> str:
    if matches(truth, answer):
        return "exact"
    return "vague" if not answer or matches(truth, answer, allow_vague=True) else "wrong"


def scored(reference: dict[Slot, Type], opaque: dict[Slot, Type]) -> dict[Slot, Type]:
    """The slots that count, each with its true type."""
    return {
        slot: truth
        for slot, truth in zip(reference, map(element, reference.values()), strict=True)
        if is_pointer(truth) and truth not in UNTYPED and truth[1] not in UNTYPED - {BYTE_POINTER}
        if element(opaque.get(slot, "")) == "ptr"
    }


def noise(module: str) -> int:
    """Pointer casts and constant byte offsets."""
    casts = re.findall(rf"\* (?:[%@]{NAME}|null) to [^\n]*?\*", module)
    return len(casts) + len(re.findall(r"= getelementptr (?:inbounds )?i8, i8\* \S+, i\d+ -?\d", module))
