"""Runs ruff on all the code and pyright on the extension. With --fix, ruff first mends what it can."""

import subprocess
import sys

from environments import LINT_PACKAGES, ROOT, environment, program

if __name__ == "__main__":
    folder = environment("lint", "3.11", LINT_PACKAGES)
    ruff, fix = program(folder, "ruff"), "--fix" in sys.argv
    commands = (
        [ruff, "format", "-q", *([] if fix else ["--check"])],
        [ruff, "check", "--output-format=concise", "--fix" if fix else "--no-fix"],
        [program(folder, "pyright"), "--pythonpath", program(folder, "python")],
    )
    sys.exit(max(subprocess.call(command, cwd=ROOT) for command in commands))
