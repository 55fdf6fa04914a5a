"""Rules about the package itself that import-linter cannot state."""

import ast
import inspect
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import pytest

import scopestore

SOURCES = sorted(Path(scopestore.__file__).parent.rglob("*.py"))
FUNCTIONS = [name for name in scopestore.__all__ if inspect.isfunction(getattr(scopestore, name))]


def test_no_module_imports_itself_through_others():
    graph = grimp.build_graph("scopestore", exclude_type_checking_imports=True, cache_dir=None)
    # Run.from_rows is public, and only forwards to the importer.
    graph.remove_import(importer="scopestore.records.runs", imported="scopestore.importers.table")
    # So do a comparison's table(), and each _repr_html_().
    graph.remove_import(
        importer="scopestore.records.comparison",
        imported="scopestore.workflows.compare.change_tables",
    )
    for module in ("comparison", "rankings", "runs"):
        graph.remove_import(
            importer=f"scopestore.records.{module}", imported="scopestore.reports.notebook"
        )
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)


def test_a_class_name_has_one_meaning():
    modules = (ast.parse(source.read_text("utf-8")) for source in SOURCES)
    classes = (node for module in modules for node in module.body if isinstance(node, ast.ClassDef))
    assert [name for name, times in Counter(c.name for c in classes).items() if times > 1] == []


@pytest.mark.parametrize("name", ["push", "pull", "export", "import_results", "decide", "Store"])
def test_a_name_loads_only_what_it_needs(name):
    code = f"import scopestore, sys; scopestore.{name}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").split()
    assert not {"scipy", "numpy", "jinja2", "rich"} & set(loaded)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_public_function_documents_its_arguments_and_errors(name):
    function = getattr(scopestore, name)
    assert "Raises:" in function.__doc__
    for parameter in inspect.signature(function).parameters:
        assert f" {parameter}: " in function.__doc__.replace("*", "")


def test_no_test_imports_a_benchmark():
    for test in Path(__file__).parent.rglob("*.py"):
        imports = (
            n for n in ast.walk(ast.parse(test.read_text("utf-8"))) if isinstance(n, ast.ImportFrom)
        )
        assert not [node.module for node in imports if node.module.startswith("benchmarks")]
