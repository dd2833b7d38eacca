"""Describes the ABI of ffsnd.h, one fact a line. Run it to print a new snapshot."""

import re
import sys
from pathlib import Path


def _tidy(text):
    return " ".join(text.split())


def _members(body):
    for declaration in body.split(";")[:-1]:
        first, *others = _tidy(declaration).split(", ")
        kind, name = re.fullmatch(r"(.*?) (\**[\w\[\]]+)", first).groups()
        yield from (f"{kind} {member}" for member in (name, *others))


def _constants(body):
    value = -1
    for constant in body.split(","):
        name, _, expression = _tidy(constant).partition(" = ")
        number, _, shift = expression.partition(" << ")
        value = int(number) << int(shift or 0) if expression else value + 1
        yield f"{name} = {value}"


def facts(header):
    text = re.sub(r"/\*.*?\*/", "", header, flags=re.S)
    for name, value in re.findall(r"^#define (\w+) (.+)", text, re.M):
        yield f"define {name} {value}"
    for kind, name, body in re.findall(r"^(struct|enum) (\w+) \{(.*?)\};", text, re.M | re.S):
        if kind == "enum":
            yield from (f"enum {name} {constant}" for constant in _constants(body))
        else:
            yield from (f"struct {name} {i} {member}" for i, member in enumerate(_members(body)))
    for start, parameters in re.findall(r"^(\w[\w *]*ffsnd_\w+)\(([^)]*)\)", text, re.M):
        types = [re.sub(r"(?<=[ *])\w+$", "", _tidy(one)).strip() for one in parameters.split(",")]
        yield f"function {start}({', '.join(types)})"


def functions(header):
    """The names that the library must export."""
    return {re.search(r"(\w+)\(", fact)[1] for fact in facts(header)
            if re.match(r"function (?!static|typedef)", fact)}


def structs(lines):
    members = {}
    for line in lines:
        if line.startswith("struct "):
            _, name, _, member = line.split(" ", 3)
            members.setdefault(name, []).append(member)
    return members


if __name__ == "__main__":
    print(*facts(Path(sys.argv[1]).read_text()), sep="\n")
