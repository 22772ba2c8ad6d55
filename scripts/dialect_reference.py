#!/usr/bin/python3
"""Prints docs/dialect.md, from the records that `llvm-tblgen --dump-json dialect/Ops.td` gives."""

import json
import sys
import textwrap
from typing import Any

Record = dict[str, Any]

INTRODUCTION = """\
# The dialect

<!-- Generated from dialect/*.td. test/dialect/reference.test says how. -->
A tensor's sizes are numbers or [formulas](architecture.md#sizes), and its elements are of a type in
`dialect/DTypes.def`. Signless integers are signed.
[architecture.md](architecture.md#the-dialect) says why the ops are as they are, and
`dialect/Traits.h` what each trait means. An op's class says how its elements are computed:

| class | an element of the result |
| --- | --- |
| Map | is a function of the operands' elements at the same position |
| View | is one of the operand's, at constant strides |
| Lookup | is found from its position in some other way |
| Anchor | takes loops, around which a kernel is built |
| Compound | follows from the primitives that replace the op once gradients are generated |

In an example, comments give the operands, and the result `%y`. A test runs them all.
"""
SECTIONS = {
    "Primitives.td": "Primitives",
    "Composites.td": "Composites",
    "Execution.td": "Execution",
}
CLASSES = ["Map", "View", "Lookup", "Anchor", "Compound"]


def traits_of(records: dict[str, Record], names: list[Record]) -> list[str]:
    """The project's own traits among these, with lists of traits opened."""
    found = []
    for trait in (records[name["def"]] for name in names):
        if "IngotTrait" in trait["!superclasses"]:
            found.append(trait["!name"])
        elif "TraitList" in trait["!superclasses"]:
            found += traits_of(records, trait["traits"])
    return sorted(found)


def describe(records: dict[str, Record], op: Record) -> str:
    if not op["example"]:
        sys.exit(f"error: {op['!name']} has no example")
    prose = f"{op['summary']}. {textwrap.dedent(op['description']).strip()}".strip()
    arguments = ", ".join(f"`{name}`" for _, name in op["arguments"]["args"])
    facts = {
        "Takes": arguments,
        "Class": ", ".join(name for name in CLASSES if name in op["!superclasses"]),
        "Traits": ", ".join(traits_of(records, op["traits"])),
    }
    summary = " ".join(f"{title}: {text}." for title, text in facts.items() if text)
    example = textwrap.dedent(op["example"]).strip()
    paragraphs = [textwrap.fill(" ".join(text.split()), 100) for text in (prose, summary)]
    return "\n\n".join([f"### {op['opName']}", *paragraphs, f"```mlir\n{example}\n```\n"])


def position_of(op: Record) -> tuple[str, int]:
    file, line = op["!locs"][0].split(":")
    return file, int(line)


def main() -> None:
    records = json.load(sys.stdin)
    ops = sorted((records[name] for name in records["!instanceof"]["IngotOp"]), key=position_of)
    parts = [INTRODUCTION]
    for file, title in SECTIONS.items():
        parts.append(f"## {title}\n")
        parts += [describe(records, op) for op in ops if position_of(op)[0] == file]
    print("\n".join(parts), end="")


if __name__ == "__main__":
    main()
