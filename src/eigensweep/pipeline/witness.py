"""What a job really runs and reads, set against what was planned.

Statements show most imports beforehand. Those through `sys.path`, `importlib`, `runpy` or a
library show only as the job runs, so they are noted here, and kept in its receipts.
"""

import io
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import IO

from eigensweep.errors import InputError
from eigensweep.pipeline.fingerprint import Ingredients, Scanner, declared_files
from eigensweep.pipeline.syntax import syntax_of


def changed(what: object) -> InputError:
    return InputError(f"{what} changed during the run: run the command again.")


class Witness:
    """`own` packages count by their code. Files that no name leads to are named from `folder`.

    Every module counts as used by the job, apart from the `unwatched`.
    """

    def __init__(self, own: set[str], folder: Path, unwatched: list[ModuleType]) -> None:
        self._own = own
        self._folder = folder
        self._scanner = Scanner()
        self._path = list(sys.path)
        self._before = {id(module): module for module in unwatched}
        self._executed: dict[str, tuple[str, str]] = {}
        self._stamps: dict[Path, tuple[int, ...]] = {}
        self._declared: set[Path] = set()
        self._planned: set[Path] = set()

    def expect(self, files: Mapping[Path, str], code: Ingredients) -> None:
        """Check that all is as planned. `testify` checks that nobody touched the files since."""
        with self._first_path():
            for label, expected in code.items():
                if self._scanner.present(label, self._folder) != expected:
                    raise changed(f"the {label}")
        self._planned.update(files)
        for path, expected in files.items():
            if self._digest(path) != expected:
                raise changed(path)

    @contextmanager
    def watching_imports(self) -> Iterator[None]:
        get_code, open_code = SourceFileLoader.get_code, io.open_code

        def witnessed(loader: SourceFileLoader, name: str) -> CodeType | None:
            if self._owners(name, loader.path) is not None:
                return get_code(loader, name)
            content = self._read_code(name, loader.path)
            if name.partition(".")[0] == "eigensweep":
                return get_code(loader, name)
            # Cached bytecode would miss an edit that keeps the file's size and date.
            return loader.source_to_code(content, loader.path)

        def opened_to_run(path: str) -> IO[bytes]:  # as by runpy, which imports nothing
            if self._owners(Path(path).stem, path) is not None:
                return open_code(path)
            return io.BytesIO(self._read_code(Path(path).stem, path))

        SourceFileLoader.get_code = witnessed  # type: ignore[assignment, method-assign]
        io.open_code = opened_to_run
        try:
            yield
        finally:
            del SourceFileLoader.get_code
            io.open_code = open_code

    def _read_code(self, name: str, file: str) -> bytes:
        source = Path(file)
        content = source.read_bytes()
        if source.suffix != ".py":
            self._digest(source)
            self._declared.add(source)
            return content
        syntax = syntax_of(source, content)
        self._executed[file] = name, syntax.digest
        for path in declared_files(source, syntax):
            self._digest(path)
            self._declared.add(path)
        return content

    def testify(self, planned: Ingredients) -> Ingredients:
        """What the job has used so far beyond `planned`. Raises if anything differs from it."""
        for path, stamp in self._stamps.items():
            if _stamp(path) != stamp:
                raise changed(path)
        unplanned = self._declared - self._planned
        used = {self._label(path): self._scanner.content(path) for path in unplanned}
        for name, module in list(sys.modules.items()):
            # A lazy module would load itself for getattr.
            file = _attributes(module).get("__file__")
            if id(module) in self._before or not isinstance(file, str) or file in self._executed:
                continue
            if (owners := self._owners(name, file)) is not None:
                used |= {f"library {library}": version for library, version in owners.items()}
            elif held := next((p for p in (Path(file), *Path(file).parents) if p.is_file()), None):
                self._executed[str(held)] = name, self._scanner.content(held)
        with self._first_path():
            for file, (name, content) in self._executed.items():
                is_found_by_name = self._scanner.source(name) == Path(file)
                used[f"module {name}" if is_found_by_name else self._label(Path(file))] = content
        for label in used.keys() & planned.keys():
            if used[label] != planned[label]:
                raise changed(f"the {label}")
        return {label: used[label] for label in sorted(used.keys() - planned.keys())}

    @contextmanager
    def _first_path(self) -> Iterator[None]:
        """Look for modules where the planner does, whatever the job has added to the path."""
        altered, sys.path = sys.path, self._path
        try:
            yield
        finally:
            sys.path = altered

    def _owners(self, name: str, file: str) -> dict[str, str] | None:
        if name.rpartition(".")[0] == __package__:  # what bears on a result is planned
            return {}
        return None if name.partition(".")[0] in self._own else self._scanner.libraries.owners(file)

    def _label(self, path: Path) -> str:
        # Relative, so that a copy of the project looks at its own files.
        return f"file {Path(os.path.relpath(path.resolve(), self._folder.resolve())).as_posix()}"

    def _digest(self, path: Path) -> str:
        if path not in self._stamps:
            self._stamps[path] = _stamp(path)
        return self._scanner.file(path) if self._stamps[path] else ""


def _attributes(module: object) -> dict[str, object]:
    try:
        return object.__getattribute__(module, "__dict__")
    except AttributeError:
        return {}


def _stamp(path: Path) -> tuple[int, ...]:
    """The change time moves with every write or rename, and cannot be set back."""
    try:
        with path.open("rb") as file:  # opening makes NFS ask the server
            status = os.fstat(file.fileno())
        return status.st_ino, status.st_size, status.st_ctime_ns, path.lstat().st_ctime_ns
    except OSError:
        return ()
