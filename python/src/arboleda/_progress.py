"""A progress bar for a notebook. That for a terminal is the library's own."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

Chains: TypeAlias = list[tuple[int, int, bool, int]]
"""Of each chain: its steps so far and in all, whether it is tuning, and its divergences."""
Display: TypeAlias = bool | Callable[[Chains], None]


def _html(chains: Chains) -> dict[str, str]:
    done, steps = (sum(chain[at] for chain in chains) for at in (0, 1))
    phase = "tuning" if not chains or any(chain[2] for chain in chains) else "sampling"
    divergences = sum(chain[3] for chain in chains)
    text = f"{phase} {done / max(steps, 1):.0%}" + f", {divergences} divergent" * (divergences > 0)
    bar = f'<progress value="{done}" max="{max(steps, 1)}" style="width: 60%"></progress>'
    return {"text/html": f"{bar} {text}", "text/plain": text}


@contextmanager
def display(is_wanted: bool) -> Iterator[Display]:
    """How the extension is to show progress. A bar is gone once the work is."""
    ipython = sys.modules.get("IPython")
    if not (is_wanted and ipython and hasattr(ipython.get_ipython(), "kernel")):
        yield is_wanted
        return
    handle = ipython.display.display(_html([]), raw=True, display_id=True)
    try:
        yield lambda chains: handle.update(_html(chains), raw=True)
    finally:
        handle.update({"text/plain": ""}, raw=True)
