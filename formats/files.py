"""Reads and writes the JSON files that presets are."""

import json
import re
import uuid
from pathlib import Path
from typing import Any

from .errors import FieldError

MAX_BYTES = 128 * 2**20

_TOO_LARGE = f"larger than the limit of {MAX_BYTES // 2**20} MB"
# In indented JSON, a list with no list or object in it. A raw line break is never part of a string.
_FLAT_LIST = re.compile(r"\[\n((?: +[^\n\[\]{}]+\n)+) *\]")


def load(path: Path) -> Any:
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise FieldError("", _TOO_LARGE)
    try:
        return json.loads(data)
    except RecursionError:
        raise FieldError("", "nested too deeply") from None
    except ValueError as error:
        raise FieldError("", f"not valid JSON: {error}") from None


def dump(document: Any) -> bytes:
    """Indented JSON, with each vector on one line."""
    text = json.dumps(document, indent=2, ensure_ascii=False, allow_nan=False)
    data = (
        _FLAT_LIST.sub(lambda match: f"[{' '.join(map(str.strip, match[1].split(chr(10)))).strip()}]", text) + "\n"
    ).encode()
    if len(data) > MAX_BYTES:
        raise FieldError("", _TOO_LARGE)
    return data


def write(path: Path, data: bytes) -> None:
    """Replaces the file in one step, so that a failure leaves the old one whole."""
    path = path.resolve()
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
