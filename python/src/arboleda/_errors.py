"""The exceptions and warnings, and the library's messages in Python's terms."""

import inspect
import logging
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_LOG = logging.getLogger("arboleda")
_LEVEL = ContextVar("level", default=logging.WARNING)
_PACKAGE = Path(__file__).parent
# A whole command stays as it is, since the wheel has the command too.
_OPTION = re.compile(r"`arboleda [^`]*`|`--([a-z-]+) ([^`]+)`|(?<![^\s(`])--([a-z][a-z-]*)")
_RUST_SETTING = re.compile(r", `Sampling::\w+`")


def with_keywords(text: str) -> str:
    """Spell the options of the command as the keywords that they are here."""

    def keyword(match: re.Match[str]) -> str:
        name, value = (match[1] or match[3] or "").replace("-", "_"), match[2]
        name = "priors" if name == "prior" else name
        if value is None:
            return f"{name}=" if name else match[0]
        is_spelled = value[0].isdigit() or value[0] == "'"
        return f"`{name}={value if is_spelled else repr(value)}`"

    return _OPTION.sub(keyword, _RUST_SETTING.sub("", text).replace("Fit::extend", "fit.extend()"))


class Error(ValueError):
    """The data, the model or a setting was refused."""

    def __init__(self, message: str) -> None:
        super().__init__(with_keywords(message))


class FitError(Error):
    """The folder is not a fit, has a damaged file, or is in a newer format."""


class FitWarning(UserWarning):
    """A fit was made, but should not be taken on trust."""


class ConvergenceWarning(FitWarning):
    """The chains have not converged, or were interrupted."""


class ModelWarning(FitWarning):
    """The model does not suit the data."""


def warn(text: str, category: type[FitWarning]) -> None:
    """Warn at the line of the caller's own code."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and Path(frame.f_code.co_filename).parent == _PACKAGE:
        frame, level = frame.f_back, level + 1
    warnings.warn(with_keywords(text), category, stacklevel=level)


def tell(notes: Iterable[str]) -> None:
    """Log the notes of a command. Unless logging is set up, they go to standard error."""
    for note in notes:
        if note.startswith("warning: "):
            warn(note.removeprefix("warning: "), FitWarning)
        else:
            _LOG.log(_LEVEL.get(), "%s", with_keywords(note))


@contextmanager
def quiet() -> Iterator[None]:
    """Within it, notes are logged as information, which is not shown by default."""
    token = _LEVEL.set(logging.INFO)
    try:
        yield
    finally:
        _LEVEL.reset(token)


def exclusive(**keywords: object) -> None:
    """Refuse more than one of these."""
    given = [name for name, value in keywords.items() if value not in (None, False, [])]
    if len(given) > 1:
        raise Error(f"{given[0]}= cannot be used with {given[1]}=")
