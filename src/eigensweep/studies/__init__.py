"""The kinds of study. Each is imported only when a config names it."""

import sys
import traceback
from collections.abc import Iterable
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from pkgutil import resolve_name

from eigensweep.errors import InputError, suggest
from eigensweep.studies.base import Study

BUILT_IN = {
    "rfmr": "eigensweep.studies.rfmr:Rfmr",
    "iras_stability": "eigensweep.studies.stability:IrasStability",
    "iras_sampled": "eigensweep.studies.iras_sampled:IrasSampled",
    "error_threshold": "eigensweep.studies.error_threshold:ErrorThreshold",
    "quasispecies": "eigensweep.studies.quasispecies:QuasispeciesStudy",
    "mutagenesis": "eigensweep.studies.mutagenesis:Mutagenesis",
    "relaxation": "eigensweep.studies.relaxation:Relaxation",
    "finite_population": "eigensweep.studies.finite_population:FinitePopulation",
    "perturbation": "eigensweep.studies.perturbation:Perturbation",
    "claims": "eigensweep.studies.claims:Claims",
    "discovery": "eigensweep.studies.discovery:DiscoveryStudy",
    "methods": "eigensweep.studies.methods:Methods",
    "mutation_transition": "eigensweep.studies.mutation_transition:MutationTransition",
    "orthologs": "eigensweep.studies.orthologs:Orthologs",
    "paralogs": "eigensweep.studies.paralogs:Paralogs",
    "learning": "eigensweep.studies.learning:Learning",
}


def study_class(kind: str, folder: Path = Path()) -> type[Study]:
    """A built-in kind, an `eigensweep.studies` entry point, or "module:Class" in `folder`."""
    if kind in BUILT_IN:
        return resolve_name(BUILT_IN[kind])
    if ":" in kind:
        return _own_class(kind, folder)
    offered = entry_points(group="eigensweep.studies")
    if kind in offered.names:
        return offered[kind].load()
    raise InputError(f"{kind!r} is no kind of study: {suggest(kind, [*BUILT_IN, *offered.names])}")


def allow_imports_from(folder: Path, modules: Iterable[str]) -> None:
    """Let users' own `modules` be found beside their config. They hide no installed library."""
    is_needed = any(module.partition(".")[0] != "eigensweep" for module in modules)
    if is_needed and str(folder.absolute()) not in sys.path:
        sys.path.append(str(folder.absolute()))


def _own_class(kind: str, folder: Path) -> type[Study]:
    name, _, attribute = kind.partition(":")
    if not all(part.isidentifier() for part in (*name.split("."), attribute)) or name.endswith(
        ".py"
    ):
        raise InputError(f"{kind!r} names no class: write decay:Decay for Decay in decay.py.")
    allow_imports_from(folder, [name])
    # Cached bytecode would litter the folder, and miss an edit that keeps the size and date.
    setting, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        module = import_module(name)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
            raise InputError(f"there is no module {name}: put it beside the config.") from None
        place = [*traceback.extract_tb(error.__traceback__)][-1]
        where = (
            "" if isinstance(error, SyntaxError) else f" ({place.filename}, line {place.lineno})"
        )
        cause = f"{type(error).__name__}: {error}{where}"
        raise InputError(f"importing {name} failed with {cause}: correct the code.") from None
    finally:
        sys.dont_write_bytecode = setting
    studies = [
        key
        for key, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, Study) and value is not Study
    ]
    if attribute not in studies:
        remedy = (
            suggest(attribute, studies) if studies else "define it there, or rename your module."
        )
        origin = getattr(module, "__file__", None) or name
        raise InputError(f"{origin} has no study {attribute}: {remedy}")
    return getattr(module, attribute)
