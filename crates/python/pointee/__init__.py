"""Gives LLVM's opaque pointers their types back.

>>> import pointee
>>> print(pointee.retype("define i32 @get(ptr %p) {\\n %v = load i32, ptr %p\\n ret i32 %v\\n}").strip())
define i32 @get(i32* %p) {
  %v = load i32, i32* %p
  ret i32 %v
}
"""

from ._native import VERSION, Analysis, Module, link, retype, retype_units, types_json
from .errors import (
    Error,
    HintError,
    InputError,
    InternalError,
    LinkError,
    NotFoundError,
    Obstacle,
    ParseError,
    RefusedError,
    VerifyError,
)

__version__ = VERSION
__all__ = [
    "Analysis",
    "Error",
    "HintError",
    "InputError",
    "InternalError",
    "LinkError",
    "Module",
    "NotFoundError",
    "Obstacle",
    "ParseError",
    "RefusedError",
    "VerifyError",
    "link",
    "retype",
    "retype_units",
    "types_json",
]
