"""A notebook's parameters, and text from a plan or the command line read as their types.

YAML alone would turn the word `no` into False and leave 1e-5 a string, so every value starts as text.
A parameter's type is its default's, unless its line ends in a comment such as `# type: int | None`.
"""

import ast
import math
import re
from typing import Any, NamedTuple

import yaml

from wordplus.errors import InputError

_NOTHING = ("null", "none", "~")
_TRUTH = {"true": True, "false": False}


class Parameter(NamedTuple):
    default: Any
    kinds: list[str]  # such as ["str", "list[str]", "None"]


def _kind_of(value: Any) -> str:
    if isinstance(value, list):
        return f"list[{_kind_of(value[0]) if value else 'Any'}]"
    return "Any" if value is None else type(value).__name__


def declared(notebook: Any) -> dict[str, Parameter]:
    found = {}
    for cell in notebook.cells:
        if "parameters" in cell.metadata.get("tags", []):
            for statement in ast.parse(cell.source).body:
                if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value is not None:
                    target = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
                    default = ast.literal_eval(statement.value)
                    comment = re.search(r"# type: ([^#]+)", cell.source.splitlines()[statement.lineno - 1])
                    kinds = comment[1].strip().split(" | ") if comment else [_kind_of(default)]
                    found[ast.unparse(target)] = Parameter(default, kinds)
    return found


class _TextLoader(yaml.BaseLoader):
    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        """YAML libraries keep the last of two equal keys, and say nothing."""
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"the key {key.value!r} occurs twice", problem_mark=key.start_mark)
            seen.add(key.value if isinstance(key, yaml.ScalarNode) else None)
        return super().construct_mapping(node, deep)


def parse_yaml(text: str, where: object) -> Any:
    """Lists and mappings, with every scalar left as text."""
    try:
        return yaml.load(text, _TextLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        line = f", line {mark.line + 1}" if mark else ""
        raise InputError(f"{where}{line}: not valid YAML ({getattr(error, 'problem', error)}).") from None


def from_command_line(name: str, text: str, parameter: Parameter) -> Any:
    """`[a, b]` and `{a: b}` are YAML where the type allows them. For a plain list, `a,b` will do too."""
    takes_list = any(kind.startswith("list") for kind in parameter.kinds)
    if text[:1] + text[-1:] in ("[]", "{}") and (takes_list or {"dict", "Any"} & set(parameter.kinds)):
        return convert(name, parse_yaml(text, f"-p {name}"), parameter)
    if takes_list and "str" not in parameter.kinds and not ("None" in parameter.kinds and text.lower() in _NOTHING):
        return convert(name, [part.strip() for part in text.split(",")], parameter)
    return convert(name, text, parameter)


def convert(name: str, value: Any, parameter: Parameter) -> Any:
    for kind in sorted(parameter.kinds, key=lambda kind: kind != "None"):
        try:
            return _as(kind, value)
        except ValueError:
            continue
    raise InputError(f"The parameter {name} must be {' or '.join(parameter.kinds)}, not {value!r:.60}.")


def _as(kind: str, value: Any, depth: int = 0) -> Any:
    if isinstance(value, list) and depth < 3 and (kind == "Any" or kind.startswith("list")):
        return [_as(kind[5:-1] or "Any", item, depth + 1) for item in value]
    if isinstance(value, dict) and depth < 3 and kind in ("Any", "dict"):
        return {key: _as("Any", item, depth + 1) for key, item in value.items()}
    if not isinstance(value, str):
        raise ValueError(value)
    if kind == "str":
        return value
    if kind in ("None", "Any") and value.lower() in _NOTHING:
        return None
    if kind in ("bool", "Any") and value.lower() in _TRUTH:
        return _TRUTH[value.lower()]
    if kind in ("int", "float", "Any") and re.fullmatch(
        r"[-+]?(\d[\d_]*\.?\d*|\.\d+)(e[-+]?\d+)?", value, re.IGNORECASE
    ):
        number = float(value)
        if number.is_integer() and kind != "float":
            return int(number)
        if math.isfinite(number) and kind != "int":
            return number
    if kind == "Any":
        return value
    raise ValueError(value)
