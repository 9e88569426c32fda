"""Writing a file so that a failure leaves the earlier one whole."""

import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from symbayes.errors import SymbayesError

_DEVICES = (Path("/dev"), Path("/dev/fd"))


def write(
    path: str | os.PathLike[str], content: str | bytes, confirm: Callable[[], object] = lambda: None
) -> Path:
    """Replace the file in one step, and keep its permissions and any link that leads to it.

    Text is written as UTF-8. Missing folders are made. `confirm` is called at the last moment,
    and can stop the write by raising an error.
    """
    data = content.encode() if isinstance(content, str) else content
    target = Path(path)
    try:
        if target.parent in _DEVICES or (target.exists() and not target.is_file()):
            with target.open("ab") as stream:  # which cannot be replaced
                stream.write(data)
            return target
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError("it is read-only")
        real = Path(os.path.realpath(target))
        real.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=real.parent, prefix=".symbayes-") as folder:
            draft = Path(folder, real.name)
            draft.write_bytes(data)
            if real.exists():
                shutil.copymode(real, draft)
            confirm()
            draft.replace(real)
    except OSError as error:
        raise SymbayesError(f"cannot write {target}: {error.strerror or error}") from None
    return target
