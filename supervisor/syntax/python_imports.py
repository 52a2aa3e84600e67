"""Which of a Python module's imports could go without any effect."""

import ast
from dataclasses import dataclass

# Other modules take names from these.
_EXPORTING_MODULES = ("__init__.py", "conftest.py", "compat.py", "api.py", "prelude.py", "settings.py", ".pyi")
# To import one of these patches or registers something.
_MODULES_WITH_EFFECTS = frozenset(
    {
        "__future__",
        "admin",
        "handlers",
        "hooks",
        "models",
        "monkey",
        "patches",
        "plugins",
        "readline",
        "receivers",
        "rlcompleter",
        "routes",
        "signals",
        "sitecustomize",
        "tasks",
        "views",
    }
)


@dataclass(frozen=True, slots=True)
class ImportedName:
    """One name that an import binds."""

    name: str
    origin: str  # All that the import says of it.
    is_submodule: bool = False  # `import a.b` loads `b`, perhaps for what that does.


def exports_imports(path: str, module: ast.Module) -> bool:
    """Whether the module's imports may be there for other modules."""
    if path.endswith(_EXPORTING_MODULES):
        return True
    return all(
        isinstance(statement, ast.Import | ast.ImportFrom) or _is_constant(statement) for statement in module.body
    )


def has_effects(statement: ast.Import | ast.ImportFrom) -> bool:
    """Whether an import does more than bind its names. `import a as a` is the way to say that it exports one."""
    if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
        return True
    return any(
        alias.name in ("*", alias.asname) or alias.name.rpartition(".")[2] in _MODULES_WITH_EFFECTS
        for alias in statement.names
    )


def names_of(statement: ast.Import | ast.ImportFrom) -> list[ImportedName]:
    """The names that an import binds."""
    module = ""
    if isinstance(statement, ast.ImportFrom):
        module = "." * statement.level + (statement.module or "")
    names = []
    for alias in statement.names:
        name = alias.asname or alias.name.partition(".")[0]
        is_submodule = "." in alias.name and alias.asname is None
        names.append(ImportedName(name, origin=f"{module}:{alias.name}:{name}", is_submodule=is_submodule))
    return names


def split_by_use(group: list[ImportedName], used_names: set[str]) -> tuple[list[str], list[str]]:
    """The origins of the needed and of the unused names, in imports that follow one another.

    The needed ones are sorted, as a linter would have them, unless one takes the name of another.
    """
    needed = [each for each in dict.fromkeys(group) if each.is_submodule or each.name in used_names]
    unused = [each.origin for each in group if not each.is_submodule and each.name not in used_names]
    names = [each.name for each in needed if not each.is_submodule]
    if len(set(names)) < len(names):
        return [each.origin for each in group], unused
    return sorted(each.origin for each in needed), unused


def _is_constant(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
