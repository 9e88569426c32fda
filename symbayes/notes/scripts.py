"""Running an author's scripts, and saying at which line one fails."""

import linecache
import runpy
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from symbayes.errors import SymbayesError
from symbayes.notes.notes import Notes

_PACKAGE = Path(__file__).resolve().parent.parent


class ScriptError(SymbayesError):
    """A script failed at a `line`, which reads `text`. The `cause` is what it raised."""

    def __init__(self, path: str, line: int | None, text: str, cause: BaseException) -> None:
        self.line, self.text, self.cause = line, text, cause
        self.place = f"{path}:{line}" if line else path
        super().__init__(f"{self.place}: {self.reason}")

    @property
    def reason(self) -> str:
        cause = self.cause
        if isinstance(cause, SymbayesError):
            return str(cause)
        if isinstance(cause, SystemExit):
            return f"the script exits early, with {cause.code!r}"
        return f"{type(cause).__name__}: {cause.msg if isinstance(cause, SyntaxError) else cause}"


def collect(paths: Sequence[Path], advance: Callable[[], None] = lambda: None) -> list[Notes]:
    """The notes that the scripts leave in their global variables, by chapter and then as listed.

    A script whose name begins with an underscore may leave none: it is there to be imported.
    `advance` is called after each script.
    """
    found: dict[int, Notes] = {}
    for path in {path.resolve(): path for path in paths}.values():
        own = [value for value in _run(path).values() if isinstance(value, Notes)]
        if not own and not path.name.startswith("_"):
            raise SymbayesError(
                f"{path} makes no notes; it needs a line such as notes = Notes('A title') "
                "outside any function"
            )
        found |= {id(notes): notes for notes in own}
        advance()
    if not found:
        raise SymbayesError("the scripts make no notes")
    return sorted(found.values(), key=lambda notes: (notes.chapter is None, notes.chapter or 0))


def _run(path: Path) -> dict[str, object]:
    try:
        with _as_python_would(path):
            return runpy.run_path(str(path), run_name="__symbayes__")
    except SyntaxError as error:
        text = (error.text or "").rstrip()
        raise ScriptError(error.filename or str(path), error.lineno, text, error) from error
    except (Exception, SystemExit) as error:
        folder = path.resolve().parent
        frames = [
            frame
            for frame in traceback.extract_tb(error.__traceback__)
            if frame.filename == str(path) or Path(frame.filename).parent == folder != _PACKAGE
        ]
        if not frames:
            raise ScriptError(str(path), None, "", error) from error
        name, line = frames[-1].filename, frames[-1].lineno
        linecache.checkcache(name)
        raise ScriptError(name, line, linecache.getline(name, line or 0).rstrip(), error) from error


@contextmanager
def _as_python_would(path: Path) -> Iterator[None]:
    """Let the script import its neighbours, and keep this command's arguments from it."""
    before = sys.argv, list(sys.path)
    sys.argv = [str(path)]
    sys.path.insert(0, str(path.resolve().parent))
    try:
        yield
    finally:
        sys.argv, sys.path[:] = before
