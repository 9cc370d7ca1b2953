"""The import-linter contracts order the packages. This holds within each of them too."""

from graphlib import TopologicalSorter

import grimp


def test_no_module_is_in_an_import_cycle():
    """Imports inside functions and under TYPE_CHECKING count."""
    graph = grimp.build_graph("tui_attend", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "tui_attend.tui.base_app" in imports["tui_attend.tui.app"]
    TopologicalSorter(imports).prepare()  # its CycleError names the modules
