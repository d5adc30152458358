"""What a job can raise, besides `OSError` for a file and `ValueError` for an argument."""

from typing import NamedTuple


class Error(Exception):
    """The base of pointee's exceptions. Each keeps its details in `args`, so that it can be pickled."""

    def __str__(self) -> str:
        return str(self.args[0])


class InputError(Error):
    """The input is not valid LLVM IR. For bitcode, the message has the offset."""


class LinkError(InputError):
    """Some modules cannot be linked. The message names two that clash."""


class ParseError(InputError):
    """Text that does not parse, at `line` and `column`, both counted from 1. `text` is that line."""

    def __init__(self, message: str, line: int, column: int, text: str):
        super().__init__(message, line, column, text)
        self.line, self.column, self.text = line, column, text


class VerifyError(InputError):
    """A module that breaks a rule of the IR, in the global `symbol` and at `instruction` if those are known."""

    def __init__(self, message: str, symbol: str | None, instruction: str | None):
        super().__init__(message, symbol, instruction)
        self.symbol, self.instruction = symbol, instruction or None


class Obstacle(NamedTuple):
    """A construct that a target cannot express, the global that has it, and its place in the source."""

    construct: str
    symbol: str | None
    file: str | None
    line: int | None


class RefusedError(Error):
    """The target cannot express the module. `obstacles` lists every reason."""

    def __init__(self, message: str, obstacles: list[tuple[str, str | None, str | None, int | None]]):
        super().__init__(message, obstacles)
        self.obstacles = [Obstacle(*obstacle) for obstacle in obstacles]


class HintError(Error):
    """A hint that cannot be followed, in this `line` of the hints."""

    def __init__(self, message: str, line: int):
        super().__init__(message, line)
        self.line = line


class NotFoundError(Error, LookupError):
    """A name or path that stands for nothing in the module, or for several things."""


class InternalError(Error):
    """A fault of pointee's own."""
