"""Fails if the installed package lacks a public name or a parameter of another's source.

Usage: python_api.py RELEASED_PACKAGE. Both are read and not imported, since CuPy needs a GPU.
"""

import ast
import importlib.util
import sys
from collections.abc import Iterator
from pathlib import Path


def is_public(name: str) -> bool:
    return not name.startswith("_") or name.endswith("__")


def parameters(arguments: ast.arguments) -> Iterator[str]:
    """Each way in which a call can pass or leave out an argument."""
    ordered = [*arguments.posonlyargs, *arguments.args]
    yield from (f"takes {it.arg} at {index}" for index, it in enumerate(ordered))
    yield from (f"takes {it.arg}=" for it in [*arguments.args, *arguments.kwonlyargs])
    optional = ordered[len(ordered) - len(arguments.defaults) :]
    pairs = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    optional += [it for it, default in pairs if default]
    yield from (f"needs no {it.arg}" for it in optional)


def members(body: list[ast.stmt], prefix: str) -> Iterator[str]:
    for node in body:
        if isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name):
            if is_public(node.target.id):
                yield f"{prefix}.{node.target.id}"
        elif isinstance(node, ast.ClassDef | ast.FunctionDef) and is_public(node.name):
            yield (name := f"{prefix}.{node.name}")
            if isinstance(node, ast.ClassDef):
                yield from members(node.body, name)
            else:
                yield from (f"{name} {way}" for way in parameters(node.args))


def api(package: Path) -> set[str]:
    def body(file: str) -> list[ast.stmt]:
        return ast.parse((package / file).read_text()).body

    exported = next(
        ast.literal_eval(node.value)
        for node in body("__init__.py")
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__"
    )
    top = body("__init__.py") + body("_native.pyi")
    items = set(members([node for node in top if getattr(node, "name", "") in exported], "memsys"))
    for module in ("numba", "cupy", "pool"):
        items.update(members(body(f"{module}.py"), f"memsys.{module}"))
    return items


installed = importlib.util.find_spec("memsys")
assert installed and installed.origin, "memsys is not installed"
released, today = api(Path(sys.argv[1])), api(Path(installed.origin).parent)
assert "memsys.configure takes limit=" in released, "the release's source was not understood"
for item in sorted(released - today):
    print("gone or changed:", item)
print(f"{len(released & today)} of the release's {len(released)} items are unchanged")
sys.exit(not released <= today)
