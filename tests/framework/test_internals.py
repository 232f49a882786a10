"""numba's private parts are reached through one file."""

import ast
from pathlib import Path

ROOT = Path(__file__).parents[2]
DOOR = ROOT / "framework/compiled/internals.py"
PUBLIC = ("numba.types", "numba.extending", "numba.core.cgutils", "numba.core.errors")


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def is_private(name):
    is_top_level = name.count(".") < 2 and name != "numba.core"
    return name.startswith("numba.") and not (is_top_level or name.startswith(PUBLIC))


def test_one_file_imports_the_private_parts_of_numba():
    sources = [*ROOT.glob("framework/**/*.py"), *ROOT.glob("plugins/**/*.py")]
    assert [path for path in sources if any(map(is_private, imports(path)))] == [DOOR]


def test_no_other_file_of_the_runtime_reads_a_private_attribute_that_playout_does_not_define():
    ours, read = {"_asdict", "_replace"}, set()  # of named tuples
    for path in set(ROOT.glob("framework/**/*.py")) - {DOOR}:
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.FunctionDef):
                ours.add(node.name)
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                ours.add(node.id)
            elif isinstance(node, ast.Attribute):
                if isinstance(node.ctx, ast.Store) and ast.unparse(node.value) == "self":
                    ours.add(node.attr)
                elif path.parent == DOOR.parent and node.attr[0] == "_" and node.attr[1] != "_":
                    read.add(node.attr)
    assert read <= ours
