"""Runs the real three.js libraries: under node, and in headless Chromium."""

import base64
import html
import io
import json
import os
import re
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

from environments import CACHE, ROOT, debian_packages, run
from PIL import Image

WEB = ROOT / "tests" / "web"


@cache
def packages() -> Path:
    """A folder with the libraries installed, and with the scripts of tests/web."""
    folder = CACHE / "web"
    if not shutil.which("npm"):
        debian_packages("nodejs npm")
    stamp, wanted = folder / "node_modules" / "installed.json", (WEB / "package.json").read_text()
    shutil.copytree(WEB, folder, dirs_exist_ok=True)
    if not stamp.exists() or stamp.read_text() != wanted:
        run(shutil.which("npm"), "install", "--no-audit", "--no-fund", "--silent", cwd=folder)
        stamp.write_text(wanted)
    return folder


def bundle(source: Path, *options: str) -> str:
    command = [packages() / "node_modules" / ".bin" / "esbuild", source, "--bundle", "--log-level=error", *options]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def wawa_in_chromium(effect: Any, **view: Any) -> tuple[Image.Image, list[float]]:
    """The picture, and the milliseconds of each timed frame after it. `view` is what tests/web/page.js reads."""
    if not shutil.which("chromium"):
        debian_packages("chromium")
    with tempfile.TemporaryDirectory() as folder:
        config = json.dumps({"effect": effect, "timedFrames": 0} | view)
        Path(folder, "page.js").write_text(f"const config = {config};\n{bundle(packages() / 'page.js')}")
        Path(folder, "page.html").write_text('<body><script src="page.js"></script></body>')
        flags = "--headless --use-gl=angle --use-angle=gl-egl --ignore-gpu-blocklist --enable-gpu"
        flags += " --disable-quic --no-first-run"
        flags += " --disable-background-networking --disable-component-update --disable-sync --dump-dom"
        flags += " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
        command = ["chromium", *flags.split(), f"--user-data-dir={folder}/profile", Path(folder, "page.html").as_uri()]
        result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    shown = re.search(r"<body>(\{.*\})", result.stdout, re.DOTALL)
    if shown is None:
        raise RuntimeError(f"The page drew nothing:\n{result.stderr[-2000:]}")
    found = json.loads(html.unescape(shown[1]))
    return Image.open(io.BytesIO(base64.b64decode(found["picture"].partition(",")[2]))).convert("RGB"), found["frames"]
