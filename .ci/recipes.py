"""Runs docs/recipes.md with shorter chains, and checks the outputs that it shows.

python .ci/recipes.py target/debug/arboleda
"""

import io
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

PAGE = Path(__file__).parents[1] / "docs" / "recipes.md"
PRELUDE = """
set -euo pipefail
arboleda() {{
    if [[ $1 == fit ]]; then set -- "$@" --chains 2 --tune 300 --draws 250 --seed 1; fi
    {program} "$@"
}}
"""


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
        sys.exit(f"{PAGE.name} shows\n{expected}\nbut the command gives\n{found}")


def main() -> None:
    """Runs the page's blocks in order, in one folder."""
    prelude, output = PRELUDE.format(program=shlex.quote(str(Path(sys.argv[1]).resolve()))), ""
    with tempfile.TemporaryDirectory() as folder:
        for language, text in re.findall(r"```(\w+)\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL):
            if language == "csv":
                check(text, output)
                continue
            command = {"python": [sys.executable, "-c", text], "sh": ["bash", "-c", prelude + text]}
            done = subprocess.run(command[language], cwd=folder, capture_output=True, text=True)
            if done.returncode:
                sys.exit(text + done.stderr)
            output = done.stdout
    print("The recipes give what they show.")


if __name__ == "__main__":
    main()
