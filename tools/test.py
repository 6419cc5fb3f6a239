"""Runs the tests on the installed zip, with each supported Blender and in a real window.

Usage: python tools/test.py [4.5] [5.2] [5.3] [window] [PYTEST ARGUMENTS]
"""

import os
import shutil
import subprocess
import sys

from environments import ROOT, WHEELS, wheel_python

TARGETS = (*WHEELS, "window")


def main() -> int:
    chosen = [each for each in sys.argv[1:] if each in TARGETS]
    extra = [each for each in sys.argv[1:] if each not in TARGETS]
    if not chosen:
        chosen = list(TARGETS)
        if not (shutil.which("apt-get") and os.geteuid() == 0):
            print("Leaving out the window tests, which need root on Debian or Ubuntu.")
            chosen.remove("window")
    failed = []
    for target in chosen:
        print(f"== {target}", flush=True)
        python = wheel_python("5.2" if target == "window" else target)
        marker = "window" if target == "window" else "not window"
        if subprocess.call([python, "-m", "pytest", "-m", marker, *extra], cwd=ROOT):
            failed.append(target)
    print(f"Failed: {', '.join(failed)}" if failed else f"Passed: {', '.join(chosen)}")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
