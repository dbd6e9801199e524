#!/usr/bin/python3
# SPDX-License-Identifier: MIT
"""Usage: grammar.py CORE-GRAMMAR GLSL-GRAMMAR. Prints what grammar.h declares."""
import json
import sys
from pathlib import Path
from typing import Any

ENUMERATIONS = {
    "AddressingModel": "addressing_model",
    "BuiltIn": "built_in",
    "Capability": "capability",
    "Decoration": "decoration",
    "ExecutionMode": "execution_mode",
    "ImageFormat": "image_format",
    "MemoryModel": "memory_model",
    "StorageClass": "storage_class",
}


def print_lookup(head: str, cases: list[tuple[int, str]], default: str) -> None:
    print(f"\n{head}(uint32_t number)\n{{\n\tswitch (number) {{")
    # Of several names for one number, the first is the usual one.
    for number, result in sorted(dict(reversed(cases)).items()):
        print(f"\tcase {number}:\n\t\treturn {result};")
    print(f"\tdefault:\n\t\treturn {default};\n\t}}\n}}")


def print_names(what: str, items: list[dict[str, Any]], number: str, name: str) -> None:
    cases = [(item[number], f'"{item[name]}"') for item in items]
    print_lookup(f"const char *spirv_{what}_name", cases, '"(unknown)"')


def result_words(instruction: dict[str, Any]) -> str:
    kinds = [operand["kind"] for operand in instruction.get("operands", [])]
    return str(kinds.count("IdResultType") + kinds.count("IdResult"))


def main() -> None:
    core, glsl = (json.loads(Path(path).read_text()) for path in sys.argv[1:])
    print('#include "compiler/spirv/grammar.h"')
    print_lookup("int spirv_result_words",
                 [(i["opcode"], result_words(i)) for i in core["instructions"]], "-1")
    print_names("opcode", core["instructions"], "opcode", "opname")
    print_names("glsl", glsl["instructions"], "opcode", "opname")
    for kind in core["operand_kinds"]:
        if kind["kind"] in ENUMERATIONS:
            print_names(ENUMERATIONS[kind["kind"]], kind["enumerants"], "value", "enumerant")


if __name__ == "__main__":
    main()
