"""Records the extension's calls into the real `gpu` module."""

import ast
import functools
import sys
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import installed


class Call(NamedTuple):
    name: str
    owner: object  # the module, or the object whose method this is
    arguments: list
    keywords: dict


@functools.cache
def _calls_by_end(path):
    tree = ast.parse(Path(path).read_bytes())
    return {(node.end_lineno, node.end_col_offset): node for node in ast.walk(tree) if isinstance(node, ast.Call)}


def _arguments(frame):
    """A profiler is not given a C function's arguments, so their expressions are evaluated again."""
    _, line, _, column = next(islice(frame.f_code.co_positions(), frame.f_lasti // 2, None))
    call = _calls_by_end(frame.f_code.co_filename)[line, column]

    def value(node):
        return eval(ast.unparse(node), frame.f_globals, dict(frame.f_locals))

    return [value(each) for each in call.args], {each.arg: value(each.value) for each in call.keywords}


@contextmanager
def recording(*names):
    """Gives a list that fills with the calls to the functions and methods that have these names."""
    calls = []

    def profile(frame, event, function):
        if (
            event == "c_call"
            and function.__name__ in names
            and frame.f_globals["__name__"].startswith(installed.MODULE)
        ):
            calls.append(Call(function.__name__, function.__self__, *_arguments(frame)))

    sys.setprofile(profile)
    try:
        yield calls
    finally:
        sys.setprofile(None)
