"""write_seeds.py NAME FOLDER: writes each bytes object that seeds() in seeds_NAME.py gives."""

import importlib
import sys
from pathlib import Path


def main(name, folder):
    # Seeds come from the file builders of the end-to-end tests.
    sys.path.append(str(Path(__file__).resolve().parents[1] / "e2e"))
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(importlib.import_module(f"seeds_{name}").seeds()):
        (folder / f"seed-{number}").write_bytes(seed)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
