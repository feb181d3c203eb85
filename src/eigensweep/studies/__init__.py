"""The kinds of study. Each is imported only when a config names it."""

from importlib.metadata import entry_points
from pkgutil import resolve_name

from eigensweep.errors import InputError, suggest
from eigensweep.studies.base import Study

BUILT_IN = {
    "rfmr": "eigensweep.studies.rfmr:Rfmr",
    "iras_stability": "eigensweep.studies.stability:IrasStability",
    "error_threshold": "eigensweep.studies.error_threshold:ErrorThreshold",
    "quasispecies": "eigensweep.studies.quasispecies:Quasispecies",
    "relaxation": "eigensweep.studies.relaxation:Relaxation",
    "perturbation": "eigensweep.studies.perturbation:Perturbation",
    "claims": "eigensweep.studies.claims:Claims",
    "discovery": "eigensweep.studies.discovery:Discovery",
    "methods": "eigensweep.studies.methods:Methods",
    "mutation_transition": "eigensweep.studies.mutation_transition:MutationTransition",
    "orthologs": "eigensweep.studies.orthologs:Orthologs",
    "paralogs": "eigensweep.studies.paralogs:Paralogs",
    "learning": "eigensweep.studies.learning:Learning",
}


def study_class(kind: str) -> type[Study]:
    """A built-in kind, or one that a package offers as an `eigensweep.studies` entry point."""
    if kind in BUILT_IN:
        return resolve_name(BUILT_IN[kind])
    offered = entry_points(group="eigensweep.studies")
    if kind in offered.names:
        return offered[kind].load()
    raise InputError(f"{kind!r} is no kind of study: {suggest(kind, [*BUILT_IN, *offered.names])}")
