"""A pytest plugin. The checkout has an `__init__.py`, which pytest would import as a second copy of the extension."""

from pathlib import Path

import pytest


def pytest_collect_directory(path: Path, parent: pytest.Collector) -> pytest.Dir | None:
    return pytest.Dir.from_parent(parent, path=path) if path == parent.config.rootpath else None
