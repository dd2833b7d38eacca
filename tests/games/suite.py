"""Another project's own tests, which must do on a drop-in as they do on the real library."""

from dataclasses import dataclass
from typing import Callable


@dataclass
class Suite:
    name: str
    library: str
    needs: list  # as a Game's
    # Gives the result on the real library and on the drop-in, each in words, and a list of faults.
    run: Callable
