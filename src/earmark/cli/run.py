"""One run of the command: the process's settings, and every way in which it can end."""

import io
import logging
import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import takewhile

import typer

from earmark.cli.app import build_command
from earmark.cli.output import note, print_json
from earmark.errors import EarmarkError, NoStoreError, UnusableSpeechError

_ERROR, _RETRY, _INTERRUPTED, _BROKEN_PIPE = 2, 3, 130, 141
_BLAS_THREADS = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def main(arguments: Sequence[str] | None = None) -> int:
    """The exit code. No failure gives 1, Python's own choice, because that means `reject`."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    # The matrices are small: threads inside a call cost more than they give, even to start.
    for variable in _BLAS_THREADS:
        os.environ.setdefault(variable, "1")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may be outside the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with _warnings_as_lines():
            return _run(arguments or ["--help"])
    except BrokenPipeError:
        return _BROKEN_PIPE
    except OSError:  # not even the complaint could be written
        return _ERROR
    finally:
        _drop_unwritable_output()


def _drop_unwritable_output() -> None:
    """Python flushes once more as it exits, and a failure then would change the exit code."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _run(arguments: list[str]) -> int:
    as_json = "--json" in takewhile("--".__ne__, arguments)
    try:
        command = build_command()
        with command.make_context("earmark", arguments) as context:
            command.invoke(context)
    except typer.Exit as end:
        return end.exit_code
    except BrokenPipeError:
        raise
    except (KeyboardInterrupt, typer.Abort):
        _complain("interrupted", {"kind": "interrupted"}, as_json)
        return _INTERRUPTED
    except UnusableSpeechError as error:
        _complain(str(error), {"kind": _kind(error), "reason": error.reason}, as_json)
        return _RETRY
    except BaseException as error:  # a library may call `sys.exit`, or panic
        if os.environ.get("EARMARK_DEBUG"):
            sys.excepthook(type(error), error, error.__traceback__)
        problems = {"problems": list(error.problems)} if hasattr(error, "problems") else {}
        _complain(_message(error), {"kind": _kind(error), **problems}, as_json)
        return _ERROR
    return 0


def _message(error: BaseException) -> str:
    match error:
        case EarmarkError():
            return str(error)
        case typer.TyperException():
            command = getattr(getattr(error, "ctx", None), "command_path", "earmark")
            return f"{' '.join(error.format_message().split())} (see '{command} --help')"
        case OSError(strerror=str(cause), filename=file):
            return f"{file}: {cause}" if file else cause
        case MemoryError():
            return "out of memory"
    return f"unexpected {type(error).__name__}: {error} (EARMARK_DEBUG=1 shows where)"


def _kind(error: BaseException) -> str:
    """A stable word for programs: `unknown_speaker` for an UnknownSpeakerError."""
    if isinstance(error, typer.TyperException):
        return "usage"
    if isinstance(error, NoStoreError):
        return "store"
    if not isinstance(error, EarmarkError):
        return "system" if isinstance(error, OSError | MemoryError) else "unexpected"
    return "_".join(re.findall("[A-Z][a-z]*", type(error).__name__)[:-1]).lower()


def _complain(message: str, details: Mapping[str, object], as_json: bool) -> None:
    note(f"earmark: {message}")
    if as_json:
        print_json({"error": message, **details})


class _Lines(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(f"earmark: {record.getMessage()}")


@contextmanager
def _warnings_as_lines() -> Iterator[None]:
    logger, handler = logging.getLogger("earmark"), _Lines(logging.WARNING)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
