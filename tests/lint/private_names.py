"""Fails if a file's private function has the name of another that the files beside it can see.

A folder's files are compiled as one. The compiler would take the two for overloads, and could
quietly call the wrong one. This relies on clang-format's layout.
"""

import collections
import re
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
_PRIVATE_PART = re.compile(r"^namespace \{$.*?^\}  // namespace$", re.M | re.S)
# At the start of a line, so not a member. Macros, such as TEST, have no return type.
_FUNCTION = re.compile(r"^[\w\[][^=(\n]*?[ *&]([A-Z]\w*)\(", re.M)


def functions(text: str) -> set[str]:
    return set(_FUNCTION.findall(text))


def private_functions(text: str) -> set[str]:
    return functions("\n".join(_PRIVATE_PART.findall(text)))


def clashes() -> list[str]:
    public = {name: path for path in ROOT.glob("src/**/*.h") for name in functions(path.read_text())}
    folders = collections.defaultdict(dict)
    for path in sorted([*ROOT.glob("src/**/*.cc"), *ROOT.glob("tests/unit/*/*.cc")]):
        folders[path.parent][path] = path.read_text()
    found = []
    for files in folders.values():
        for path, text in files.items():
            for name in sorted(private_functions(text)):
                for other, other_text in files.items():
                    uses_public = name in public and re.search(rf"(?<![\w.>:]){name}\(", other_text)
                    if other != path and (name in functions(other_text) or uses_public):
                        found.append(f"{path.relative_to(ROOT)}: rename {name}, which {other.name} also has or uses")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(clashes()) or None)
