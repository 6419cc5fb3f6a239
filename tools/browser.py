"""Runs the real three.js libraries: under node, and in headless Chromium."""

import base64
import io
import json
import os
import shutil
import subprocess
import sys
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


def find_program(names: tuple[str, ...], debian_package: str) -> str:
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
    return find_program(BROWSERS, "chromium")


@cache
def packages() -> Path:
    """A folder with the libraries installed, and with the scripts of tests/web."""
    folder = CACHE / "web"
    stamp, wanted = folder / "node_modules" / "installed.json", (WEB / "package.json").read_text()
    shutil.copytree(WEB, folder, dirs_exist_ok=True)
    if not stamp.exists() or stamp.read_text() != wanted:
        run(npm(), "install", "--legacy-peer-deps", "--no-audit", "--no-fund", "--silent", cwd=folder)
        stamp.write_text(wanted)
    return folder


def bundle(source: Path, *options: str) -> str:
    esbuild = packages() / "node_modules" / ".bin" / ("esbuild.cmd" if os.name == "nt" else "esbuild")
    command = [esbuild, source, "--bundle", "--log-level=error", *options]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


@cache
def _driver() -> subprocess.Popen[str]:
    """It ends, and closes its browser, when this process does."""
    flags = ["--ignore-gpu-blocklist", "--enable-gpu", "--disable-quic", "--disable-component-update"]
    if sys.platform == "linux":
        flags += ["--use-gl=angle", "--use-angle=gl-egl"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    command = ["node", packages() / "driver.js", chromium(), *flags]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")


def evaluate(script: str, folder: Path, page: str = "blank.html") -> Any:
    """Runs an ES module in a new tab, and returns what its default export does. Any error in the page is raised.

    The module may use JSX, and import the libraries, files of `folder` as "./name" and those of tests/web as
    "web/name". The page is served from `folder`.
    """
    print(json.dumps({"script": script, "folder": str(folder), "page": page}), file=_driver().stdin, flush=True)
    result = json.loads(_driver().stdout.readline())
    if "error" in result:
        raise RuntimeError(result["error"])
    return result.get("value")


def picture(data_url: str) -> Image.Image:
    return Image.open(io.BytesIO(base64.b64decode(data_url.partition(",")[2])))


def wawa_in_chromium(effect: Any, **view: Any) -> tuple[Image.Image, list[float]]:
    """The picture, and the milliseconds of each timed frame after it. `view` is what tests/web/page.js reads."""
    config = json.dumps({"effect": effect, "patterns": 1, "timedFrames": 0} | view)
    found = evaluate(f'import {{ draw }} from "web/page.js"; export default () => draw({config});', packages())
    return picture(found["picture"]).convert("RGB"), found["frames"]
