"""How a bad file is reported."""

from collections.abc import Iterator
from contextlib import contextmanager


class PresetError(ValueError):
    """A preset cannot be read or written. The one-line message names the file, the field and the cause."""


class FieldError(ValueError):
    """A fault inside a document, raised where the file's name is not known."""

    def __init__(self, field: str, cause: str) -> None:
        super().__init__(f"{field}: {cause}" if field else cause)


def one_line(text: str) -> str:
    """Text that may quote a file, made safe for the status bar and a terminal."""
    printable = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text[:2000])
    return printable if len(printable) <= 400 else f"{printable[:200]}...{printable[-197:]}"


@contextmanager
def blaming(file_name: str) -> Iterator[None]:
    """Turns faults in a document, and the system's refusals, into a PresetError."""
    try:
        yield
    except FieldError as error:
        raise PresetError(one_line(f"{file_name}: {error}")) from None
    except OSError as error:
        raise PresetError(one_line(f"{file_name}: {error.strerror or error}")) from None
