"""The base of the readers' states."""

from collections.abc import Iterator
from contextlib import contextmanager


class Settable:
    @contextmanager
    def setting(self, **values: object) -> Iterator[None]:
        """Give these attributes other values for the length of a block."""
        before = {name: getattr(self, name) for name in values}
        vars(self).update(values)
        try:
            yield
        finally:
            vars(self).update(before)
