"""Brings keys.h and the option structs of ffsnd.h up to date with the protocol's tables.

usage: generate.py [--check]

With --check it changes nothing, and fails if a file is stale. In ffsnd.h it only appends members,
since those that are there are the library's ABI. Their comments may be reworded by hand.
"""

import re
import sys
import textwrap
from pathlib import Path

PROTOCOL = Path(__file__).resolve().parent
# Each struct ffsnd_NAME_options, and the lists of params.h that it has members for.
STRUCTS = {
    "voice": ["VOICE", "MUSIC", "MUSIC_START", "PROPAGATION"],
    "music": ["MUSIC", "MUSIC_START"],
    "music_set": ["MUSIC"], "listener": ["LISTENER"], "bus": ["BUS"], "duck": ["DUCK"],
    "reverb": ["REVERB_TUNING", "ENVIRONMENT"],
}
C_TYPES = {
    "BOOLEAN": "struct ffsnd_optional_bool ", "INTEGER": "struct ffsnd_optional_int ",
    "NUMBER": "struct ffsnd_optional_float ", "VECTOR": "struct ffsnd_optional_vector ",
    "CHOICE": "const char *", "SPEAKER_MAP": "const float *",
}


def rows(group: str) -> list[tuple[str, str, str]]:
    """The name, type and help of each row of GROUP_PARAMS. `group` is a regular expression."""
    text = (PROTOCOL / "params.h").read_text().replace("\\\n", " ")
    lists = " ".join(re.findall(rf"^#define {group}_PARAMS\(X\)(.*)", text, re.M))
    return re.findall(r'\bX\((\w+),\s*\w+,\s*(\w+),[^"]*"([^"]*)"', lists)


def with_keys(text: str) -> str:
    tables = "".join(path.read_text() for path in [*PROTOCOL.glob("*.c"), PROTOCOL / "table.h"])
    keys = set(re.findall(r"\bPARAM\((\w+),\s*[A-Z_]+,", tables))
    keys |= {name for name, _, _ in rows(r"\w+(?<!_INTERNAL)")}
    old = text.partition("#define KEYS(X) \\\n")[2].partition("\n\n")[0]
    if keys == set(re.findall(r"X\((\w+)\)", old)):
        return text
    lines = textwrap.wrap(" ".join(f"X({key})" for key in sorted(keys)), 90)
    return text.replace(old, "\t" + " \\\n\t".join(lines))


def with_members(text: str) -> str:
    for struct, groups in STRUCTS.items():
        start = text.index(f"struct ffsnd_{struct}_options {{")
        end = text.index("};", start)
        present = re.findall(r"(\w+)[,;]", re.sub(r"(?s)/\*.*?\*/", "", text[start:end]))
        added = "".join(f"\n\t/* {about} */\n\tFFSND_ADDED {C_TYPES[kind]}{name};\n"
                        for group in groups for name, kind, about in rows(group)
                        if name not in present)
        text = text[:end] + added + text[end:]
    return text


def main() -> None:
    files = {PROTOCOL / "keys.h": with_keys, PROTOCOL.parent / "client-lib/ffsnd.h": with_members}
    for path, update in files.items():
        if (text := update(path.read_text())) != path.read_text():
            if "--check" in sys.argv:
                sys.exit(f"{path} is stale: run ./dev generate")
            path.write_text(text)


if __name__ == "__main__":
    main()
