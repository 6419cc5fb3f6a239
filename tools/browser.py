"""Runs the real three.js libraries: under node, and in headless Chromium."""

import base64
import html
import io
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from environments import CACHE, ROOT, debian_packages, run
from PIL import Image

WEB = ROOT / "tests" / "web"
BROWSERS = (
    "chromium",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
)


class MissingProgram(RuntimeError):
    """One that is not installed, and that cannot be installed here."""


def _find(names: tuple[str, ...], debian_package: str) -> str:
    def first() -> str | None:
        return next(filter(None, map(shutil.which, names)), None)

    if not first():
        with suppress(OSError, subprocess.CalledProcessError):  # no sudo, or no such package
            debian_packages(debian_package)
    if found := first():
        return found
    raise MissingProgram(f"{names[0]} is not installed")


def npm() -> str:
    """Debian's Node.js is older than `tests/web/package.json` asks for, so it is not installed."""
    if found := shutil.which("npm"):
        return found
    raise MissingProgram("npm is not installed")


def chromium() -> str:
    return _find(BROWSERS, "chromium")


@cache
def packages() -> Path:
    """A folder with the libraries installed, and with the scripts of tests/web."""
    folder = CACHE / "web"
    stamp, wanted = folder / "node_modules" / "installed.json", (WEB / "package.json").read_text()
    shutil.copytree(WEB, folder, dirs_exist_ok=True)
    if not stamp.exists() or stamp.read_text() != wanted:
        run(npm(), "install", "--no-audit", "--no-fund", "--silent", cwd=folder)
        stamp.write_text(wanted)
    return folder


def bundle(source: Path, *options: str) -> str:
    esbuild = packages() / "node_modules" / ".bin" / ("esbuild.cmd" if os.name == "nt" else "esbuild")
    command = [esbuild, source, "--bundle", "--log-level=error", *options]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def wawa_in_chromium(effect: Any, **view: Any) -> tuple[Image.Image, list[float]]:
    """The picture, and the milliseconds of each timed frame after it. `view` is what tests/web/page.js reads."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # the browser's helpers outlive it
        config = json.dumps({"effect": effect, "patterns": 1, "timedFrames": 0} | view)
        Path(folder, "page.js").write_text(
            f"const config = {config};\n{bundle(packages() / 'page.js')}", encoding="utf-8"
        )
        Path(folder, "page.html").write_text('<body><script src="page.js"></script></body>')
        flags = "--headless --ignore-gpu-blocklist --enable-gpu"
        if sys.platform == "linux":
            flags += " --use-gl=angle --use-angle=gl-egl"
        flags += " --disable-quic --no-first-run"
        flags += " --disable-background-networking --disable-component-update --disable-sync --dump-dom"
        flags += " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
        command = [chromium(), *flags.split(), f"--user-data-dir={folder}/profile", Path(folder, "page.html").as_uri()]
        result = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", timeout=300)
    shown = re.search(r"<body>(\{.*\})", result.stdout, re.DOTALL)
    if shown is None:
        raise RuntimeError(f"The page drew nothing:\n{result.stderr[-2000:]}")
    found = json.loads(html.unescape(shown[1]))
    return Image.open(io.BytesIO(base64.b64decode(found["picture"].partition(",")[2]))).convert("RGB"), found["frames"]
