"""Runs the shell and Python examples of the manual with the installed package, on shorter chains.

The outputs that the recipes show are checked too.
"""

import io
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).resolve().parents[1]
SHELL = f"""
set -euo pipefail
arboleda() {{
    if [[ $1 == fit ]]; then set -- "$@" --chains 2 --tune 300 --draws 250 --seed 1; fi
    {shlex.quote(sys.executable)} -m arboleda "$@"
}}
"""
PYTHON = """
import arboleda as ab

def shortened(call):
    short = dict(chains=2, tune=50, draws=50, moves=2)
    return lambda *given, **named: call(*given, **named | short)

ab.fit, ab.sample = shortened(ab.fit), shortened(ab.sample)
"""


def blocks(page: str) -> list[tuple[str, str]]:
    """The language and the text of each."""
    return re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


def run(language: str, text: str, folder: Path) -> str:
    """Gives its standard output."""
    command = {"python": [sys.executable, "-c", PYTHON + text], "sh": ["bash", "-c", SHELL + text]}
    done = subprocess.run(command[language], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(text + done.stderr)
    return done.stdout


def check(shown: str, output: str) -> None:
    """Each number may be off by about its posterior sd or its standard error.

    With an ESS of 100, that is four Monte Carlo errors of the end of an interval.
    """
    expected = pd.read_csv(io.StringIO(shown))
    found = pd.read_csv(io.StringIO(output[output.rindex(shown.splitlines()[0]) :]))
    allowed = expected.se if "se" in expected else (expected.upper - expected.lower) / 4
    estimates = expected.filter(regex="mean|lower|upper|value").columns
    labels = expected.columns.difference([*estimates, "se", "probability_positive"])
    is_near = (found[estimates] - expected[estimates]).abs().le(allowed, axis="index")
    if not (is_near.all(axis=None) and found[labels].equals(expected[labels])):
        sys.exit(f"A recipe shows\n{expected}\nbut the command gives\n{found}")


def main(folder: Path) -> None:
    """A recipe's blocks run one by one, and those of a page on Python as one program."""
    (folder / "data").symlink_to(ROOT / "data")
    for page in ("python.md", "from-pymc-bart.md"):
        run("python", "".join(text for kind, text in blocks(page) if kind == "python"), folder)
    output = ""
    for language, text in blocks("recipes.md"):
        if language == "csv":
            check(text, output)
        else:
            output = run(language, text, folder)
    print("The manual's examples run, and the recipes give what they show.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
