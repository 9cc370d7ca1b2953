"""The import-linter contracts order the packages. This holds within each of them too."""

from graphlib import TopologicalSorter

import grimp

EXCEPTIONS = [("people.rosters.choices", "people.rosters.reading"), ("vision.models", "vision.engines")]
"""Imports that still close a cycle."""


def test_no_module_is_in_an_import_cycle():
    """Imports inside functions and under TYPE_CHECKING count."""
    graph = grimp.build_graph("tui_attend", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "tui_attend.tui.base_app" in imports["tui_attend.tui.app"]
    for importer, imported in EXCEPTIONS:
        imports[f"tui_attend.{importer}"].discard(f"tui_attend.{imported}")
    TopologicalSorter(imports).prepare()  # its CycleError names the modules
