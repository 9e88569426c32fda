"""No file imports itself through others, even inside a function or for its types alone."""

from graphlib import CycleError, TopologicalSorter

import grimp
import pytest


def test_imports_have_no_cycle():
    graph = grimp.build_graph("symbayes", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len(imports) > 100
    try:
        TopologicalSorter(imports).prepare()
    except CycleError as error:
        pytest.fail(" is imported by ".join(error.args[1]))
