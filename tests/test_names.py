import ast
from collections import defaultdict

from tests.support.tools import ROOT


def test_no_two_classes_share_a_name():
    files = defaultdict(list)
    for marker in ROOT.glob("*/py.typed"):
        for file in marker.parent.rglob("*.py"):
            for node in ast.walk(ast.parse(file.read_bytes())):
                if isinstance(node, ast.ClassDef):
                    files[node.name].append(str(file.relative_to(ROOT)))
    assert "Settings" in files
    shared = [f"{name}: {', '.join(where)}" for name, where in sorted(files.items()) if len(where) > 1]
    assert not shared, "\n".join(shared)
