"""Opens and saves preset files of any format."""

from collections.abc import Callable
from pathlib import Path

from ..core.assets import Preset
from . import checks, files, native, wawa
from .errors import FieldError, blaming, one_line


def load(path: Path, note: Callable[[str], None]) -> Preset:
    """`note` is told what the file has that the preset lacks."""
    with blaming(path.name):
        document = checks.table(files.load(path), "")
        if "format" in document or "layers" in document:
            return native.decode(document, path.stem)
        if "emitters" in document or "particles" in document:
            return wawa.decode(document, path.stem, lambda text: note(one_line(text)))
        raise FieldError("", 'not a preset: it has neither Emberline\'s "format" nor wawa-vfx\'s "emitters"')


def save(preset: Preset, path: Path, format: str) -> list[str]:
    """Returns what the format cannot express."""
    with blaming(path.name):
        checks.choice(format, "format", ("EMBERLINE",))
        document = native.encode(preset)
        native.decode(document, "")  # a file past the limits would never open again
        files.write(path, files.dump(document))
        return []
