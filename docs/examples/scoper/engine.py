"""A small analysis engine for Python repositories. Prints a capability tree as JSON.

    python engine.py REPOSITORY [--naive]

Each package under src/ is an ability, each of its subpackages a capability, and each module in
those a feature. It also looks for the use of model providers: by imports, or with --naive by
their names anywhere in the code. The naive way finds this very file's vocabulary.
"""

import argparse
import ast
import json
import re
from pathlib import Path

VERSION = "1.0.0"
PROVIDERS = {"anthropic", "cohere", "mistralai", "openai"}
INTERFACES = {"click", "fastapi", "flask"}


class Module:
    def __init__(self, root: Path, path: Path) -> None:
        self.path = path.relative_to(root).as_posix()
        self.text = path.read_text(encoding="utf-8")
        syntax = ast.parse(self.text, self.path)
        self.summary = (ast.get_docstring(syntax) or "").partition("\n")[0]
        self.imports = set()
        for statement in ast.walk(syntax):
            if isinstance(statement, ast.Import):
                self.imports |= {alias.name.partition(".")[0] for alias in statement.names}
            elif isinstance(statement, ast.ImportFrom) and statement.module and not statement.level:
                self.imports.add(statement.module.partition(".")[0])

    def providers(self, naive: bool) -> set[str]:
        return PROVIDERS & (set(re.findall(r"\w+", self.text.lower())) if naive else self.imports)


def describe(folder: Path, root: Path, modules: dict[str, Module]) -> dict:
    """A package as a node, with its modules and subpackages as children."""
    own = modules[(folder / "__init__.py").relative_to(root).as_posix()]
    children = []
    for path in sorted(folder.iterdir()):
        if (path / "__init__.py").exists():
            children.append(describe(path, root, modules))
        elif path.suffix == ".py" and not path.name.startswith("_"):
            module = modules[path.relative_to(root).as_posix()]
            children.append(node(path.stem.rstrip("_"), module.summary, [module.path], []))
    return node(folder.name, own.summary, [own.path], children)


def node(name: str, description: str, sources: list[str], children: list[dict]) -> dict:
    fields = {"name": name, "description": description, "sources": sources, "children": children}
    return {key: value for key, value in fields.items() if value}


def add_routing(ability: dict, modules: dict[str, Module], naive: bool) -> None:
    """Code that uses several providers is taken to route between them, from its entry points."""
    users = [module for module in modules.values() if module.providers(naive)]
    if len({name for module in users for name in module.providers(naive)}) < 2:
        return
    entry_points = []
    for capability in ability["children"]:
        for feature in list(capability.get("children", [])):
            if modules[feature["sources"][0]].imports & INTERFACES:
                capability["children"].remove(feature)
                entry_points.append(feature)
    evidence = [module.path for module in users]
    ability["children"].append(
        node("Route LLM Requests Across Providers", "", evidence, entry_points)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--naive", action="store_true")
    arguments = parser.parse_args()
    root = arguments.repository

    paths = sorted(path for top in ("src", "tests", "docs") for path in root.glob(f"{top}/**/*.py"))
    modules = {module.path: module for module in (Module(root, path) for path in paths)}
    abilities = [
        describe(init.parent, root, modules) for init in sorted(root.glob("src/*/__init__.py"))
    ]
    if abilities and "children" in abilities[0]:
        add_routing(abilities[0], modules, arguments.naive)
    engine = {
        "version": VERSION,
        "components": {"ruleset": "naive" if arguments.naive else "imports"},
    }
    print(
        json.dumps({"engine": engine, "facts": {"modules": len(modules)}, "candidates": abilities})
    )


if __name__ == "__main__":
    main()
