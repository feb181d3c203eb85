"""Which installed distributions a file belongs to, under whatever name it is imported."""

import os
import re
import site
import sys
import sysconfig
from collections import defaultdict
from functools import cache
from importlib.metadata import Distribution, distributions
from pathlib import Path

_STANDARD = (sysconfig.get_path("stdlib"), str(sysconfig.get_config_var("DESTSHARED")))


class Libraries:
    """The libraries on the search path as it is now."""

    def __init__(self) -> None:
        self._path = [os.path.abspath(folder) for folder in sys.path]  # noqa: PTH100 (keeps links)
        self._roots = sorted({*self._path, *_STANDARD}, key=len, reverse=True)
        self._index = cache(_index)
        self._release = cache(_release)

    def owners(self, file: str) -> dict[str, str] | None:
        """Versions by distribution: none for Python's own file, and None if it is not installed."""
        root = next((root for root in self._roots if file.startswith(root + os.sep)), None)
        if root is None:
            return None
        if root in _STANDARD or os.path.basename(root) == "lib-dynload":  # noqa: PTH119
            return {}
        name = re.split(r"[\\/.]", file[len(root) + 1 :])[0]
        return dict(map(self._release, self._index(root).get(name, ()))) or None

    def version(self, name: str) -> str | None:
        found = next(iter(distributions(name=name, path=self._path)), None)
        return _release(found)[1] if found else None


def _index(root: str) -> dict[str, list[Distribution]]:
    """The distributions in a folder, by their top-level names.

    `importlib.metadata.packages_distributions` takes ten times as long, and mixes all folders.
    """
    is_site = any(
        Path(root) == Path(folder)
        for folder in (*site.getsitepackages(), site.getusersitepackages())
    )
    index = defaultdict(list)
    for found in distributions(path=[root]):
        # Only an installer writes a RECORD. Other metadata may lie in a checkout that is edited.
        listed = found.read_text("RECORD")
        if listed is None and is_site:
            listed = found.read_text("top_level.txt") or _release(found)[0].replace("-", "_")
        for name in set(re.findall(r"^(\w+)(?:[/.]|$)", listed or "", re.MULTILINE)):
            index[name].append(found)
    return index


def _release(found: Distribution) -> tuple[str, str]:
    # The library's own parser would go through the whole README that follows.
    text = found.read_text("METADATA") or found.read_text("PKG-INFO") or found.read_text("") or ""
    name, version = (
        re.search(rf"^{key}: *(\S+)", text, re.MULTILINE) for key in ("Name", "Version")
    )
    return name[1] if name else "", version[1] if version else ""
