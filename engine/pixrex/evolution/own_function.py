"""Finding and calling a function of the user's, so that a mistake in it is plain to see."""

import importlib
import importlib.util
import inspect
import sys
import traceback
from collections.abc import Callable
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

from pixrex.errors import OwnCodeError
from pixrex.settings.own_code import Reference, written

_NOT_THE_USERS = (__file__, importlib.__file__, "<frozen importlib")


class OwnFunction:
    """What a setting such as `own_mutation` names. Making one imports it."""

    def __init__(self, setting: str, reference: Reference, *arguments: str) -> None:
        self.name = written(reference)
        self._title = f"{setting} {self.name}"
        self._function = self._find(reference) if isinstance(reference, str) else reference
        try:
            inspect.signature(self._function).bind(*arguments)
        except TypeError:
            raise self.mistake(f"must be a function of ({', '.join(arguments)}).") from None
        except ValueError:  # one written in C may not say what it takes
            pass

    def __call__(self, *arguments: Any) -> Any:
        return self._guarded("failed", self._function, *arguments)

    def mistake(self, what: str) -> OwnCodeError:
        return OwnCodeError(f"{self._title} {what}")

    def _find(self, reference: str) -> Any:
        place, _, name = reference.rpartition(":")
        file = Path(place if place.endswith(".py") else f"{place.replace('.', '/')}.py")
        if not (file.is_file() or _is_installed(place)):
            raise self.mistake(f"cannot be found: there is no {file} in {Path.cwd()}.")
        load, source = (_run_file, file) if file.is_file() else (importlib.import_module, place)
        module = self._guarded("cannot be imported", load, source)
        try:
            return attrgetter(name)(module)
        except AttributeError:
            raise self.mistake(f"cannot be found: {source} has no function {name}.") from None

    def _guarded(self, verdict: str, function: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except (Exception, SystemExit) as error:
            told = traceback.TracebackException.from_exception(error)
            told.stack[:] = (
                each for each in told.stack if not each.filename.startswith(_NOT_THE_USERS)
            )
            raise self.mistake(f"{verdict}.\n{''.join(told.format()).rstrip()}") from error


def _is_installed(module: str) -> bool:
    top = module.partition(".")[0]
    is_known = top in sys.modules or (top.isidentifier() and importlib.util.find_spec(top))
    return bool(is_known) and not module.endswith(".py")


def _run_file(file: Path) -> ModuleType:
    """Under a name of its own, so that it hides no other module. It can import its neighbours."""
    file = file.absolute()
    module = sys.modules[f"own_{file.stem}"] = ModuleType(f"own_{file.stem}")
    module.__file__ = str(file)
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
    return module
