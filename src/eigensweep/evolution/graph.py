"""The states that weighted operations reach from an ancestor, and Kozyrev's model on them."""

import math
import reprlib
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import LinearOperator

from eigensweep.arrays import Floats, as_vector, labelled
from eigensweep.errors import InputError
from eigensweep.evolution.exploration import Exploration
from eigensweep.evolution.flows import Flows
from eigensweep.evolution.limits import ALPHA, ANY_SIZE, BETA, MAX_STATES, STATES
from eigensweep.evolution.operations import Operation
from eigensweep.evolution.outcome import DivergenceError
from eigensweep.evolution.per_state import PerState, per_state
from eigensweep.evolution.scans import scan_paths, scan_selection
from eigensweep.evolution.selection import Quasispecies, Selection
from eigensweep.evolution.sums.paths import Paths
from eigensweep.linalg.dynamics import eigen_dynamics
from eigensweep.progress import track


class MutationGraph:
    """The states that operations reach from an ancestor. Make one with `explore`.

    W[j, i] is the sum of exp(-αw) over the operations that take state i to state j. Methods with
    selection take the risk R of eq. (7); an infinite risk is lethal. With `keep_returns`, the
    paths from a state back to itself add to its exp(-βR) on the diagonal, where eq. (7) drops
    them. That is far cheaper on a large graph with cycles and no symmetry.

    Attributes
    ----------
    states : tuple
        The states, in the order of all vectors. The first is the ancestor.
    sizes : numpy.ndarray
        The size of each state, which the cut-off bounds.

    Examples
    --------
    >>> from eigensweep.evolution import MutationGraph, point_mutation
    >>> graph = MutationGraph.explore("AAA", [point_mutation("AC")])
    >>> len(graph), round(graph.critical_alpha(), 4)  # ln 3
    (8, 1.0986)
    """

    def __init__(self, states: Sequence[Any], sizes: Floats, flows: Flows) -> None:
        """`flows` has one more state, last, for all that lies beyond the cut-off."""
        self.states, self.sizes, self._flows = tuple(states), sizes, flows
        self._paths = Paths(*flows.split_off_last())

    @classmethod
    def explore(
        cls,
        ancestor: Hashable,
        operations: Iterable[Operation],
        *,
        cut_off: float | None = None,
        size: Callable[[Any], float] | None = None,
        max_states: int = MAX_STATES,
    ) -> MutationGraph:
        """All states that are reached without passing one whose size is above `cut_off`.

        Parameters
        ----------
        ancestor : hashable
            The state to start from.
        operations : iterable of Operation
            The mutations.
        cut_off : float, optional
            The greatest size that is kept. Paths among the kept states may be of any length.
        size : callable, optional
            A state's size, such as `len`. By default, the fewest steps from the ancestor.
        max_states : int
            Stop with a message beyond this many states.

        Returns
        -------
        MutationGraph
        """
        STATES.check(max_states, "max_states")
        operations = list(operations) if isinstance(operations, Iterable) else [operations]
        for position, operation in enumerate(operations):
            if not isinstance(operation, Operation):
                raise InputError(
                    f"operations[{position}]: is {reprlib.repr(operation)}: "
                    "give Operation(apply, weight)."
                )
        limit = math.inf if cut_off is None else cut_off
        ANY_SIZE.check(limit, "cut_off")
        found = Exploration(ancestor, operations, limit, size, max_states)
        return cls(found.states, np.array(found.sizes, dtype=np.float64), found.flows())

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.states, self.sizes, self._flows)  # without the factorisations

    def __len__(self) -> int:
        return len(self.states)

    def __repr__(self) -> str:
        extent = "complete" if self.is_complete else f"cut off at size {self.sizes.max():g}"
        return (
            f"<MutationGraph from {reprlib.repr(self.states[0])}: {len(self):,} states, {extent}>"
        )

    @property
    def is_complete(self) -> bool:
        """Whether no operation crosses the cut-off."""
        return not self._paths.exits.source.size

    def index(self, state: Hashable) -> int:
        """The position of a state in `states`.

        Parameters
        ----------
        state : hashable
            One of the states.

        Returns
        -------
        int
        """
        if not isinstance(state, Hashable) or state not in self._numbers:
            raise InputError(f"{reprlib.repr(state)} is not in the graph: give one of its states.")
        return self._numbers[state]

    def within(self, cut_off: float) -> MutationGraph:
        """The graph that a lower cut-off would have given, without calling the operations.

        Parameters
        ----------
        cut_off : float
            The greatest size to keep.

        Returns
        -------
        MutationGraph
        """
        ANY_SIZE.check(cut_off, "cut_off")
        if self.sizes[0] > cut_off:
            raise InputError(f"cut_off: {cut_off} leaves out the ancestor itself: raise it.")
        small = np.flatnonzero(self.sizes <= cut_off)
        among = self._paths.flows.matrix(0)[small][:, small]
        kept = np.sort(small[csgraph.breadth_first_order(among.T, 0, return_predecessors=False)])
        number = np.full(len(self) + 1, kept.size, dtype=np.int32)
        number[kept] = np.arange(kept.size)
        target, source = number[self._flows.target], number[self._flows.source]
        flows = self._flows.rewired(kept.size + 1, target, source, source < kept.size)
        return MutationGraph([self.states[at] for at in kept], self.sizes[kept], flows)

    def step_matrix(self, alpha: float) -> sparse.csr_array:
        """W, whose entry (j, i) sums exp(-αw) over the operations that take i to j.

        Parameters
        ----------
        alpha : float
            The inverse temperature α of mutation.

        Returns
        -------
        scipy.sparse.csr_array
        """
        ALPHA.check(alpha, "alpha")
        return self._paths.flows.matrix(alpha).copy()

    def critical_alpha(self) -> float:
        """Z is finite exactly above this α. It is -inf without cycles: see `growth_alpha`."""
        return self._paths.critical_alpha

    def growth_alpha(self) -> float:
        """An estimate of α_c without the cut-off, for graphs without cycles too.

        Below it, more weight crosses this cut-off than crosses the next lower one.
        """
        if self.is_complete:
            return self.critical_alpha()
        lower = self.sizes[self.sizes < self.sizes.max()]
        if not lower.size or lower.max() < self.sizes[0]:
            raise InputError("cut_off: there is no lower one to compare it with: raise it.")
        return self._paths.growth_alpha(self.within(lower.max())._paths)

    def statistical_sum(self, alpha: float) -> float:
        """Z of eq. (12), with the empty path counted. It is inf where it diverges.

        Parameters
        ----------
        alpha : float
            The inverse temperature α of mutation.

        Returns
        -------
        float
        """
        try:
            return float(self._paths.sums_from(0, alpha, rare_too=False).sum())
        except DivergenceError:
            return math.inf

    def path_sums(self, alpha: float, source: Hashable = None) -> Floats:
        """Eq. (6) from the ancestor, or from `source`, to each state, with the empty path.

        Parameters
        ----------
        alpha : float
            The inverse temperature α of mutation.
        source : hashable, optional
            The state where the paths start.

        Returns
        -------
        numpy.ndarray
            A sum for each state.

        Raises
        ------
        DivergenceError
            At or below the critical α.
        """
        return self._paths.sums_from(0 if source is None else self.index(source), alpha)

    def matrix(
        self, alpha: float, beta: float, risk: PerState, *, keep_returns: bool = False
    ) -> LinearOperator:
        """Q of eqs. (6) and (7), as an operator. `Q @ np.eye(len(graph))` writes it out.

        Parameters
        ----------
        alpha : float
            The inverse temperature α of mutation.
        beta : float
            The strength β of selection.
        risk : callable, mapping or array_like
            The risk R of each state.
        keep_returns : bool
            Leave the returning paths on the diagonal.

        Returns
        -------
        scipy.sparse.linalg.LinearOperator
        """
        return self._selection(risk, keep_returns).matrix(alpha, beta)

    def quasispecies(
        self, alpha: float, beta: float, risk: PerState, *, keep_returns: bool = False
    ) -> Quasispecies:
        """The Perron pair of Q.

        Parameters
        ----------
        alpha : float
            The inverse temperature α of mutation.
        beta : float
            The strength β of selection.
        risk : callable, mapping or array_like
            The risk R of each state.
        keep_returns : bool
            Leave the returning paths on the diagonal.

        Returns
        -------
        Quasispecies
        """
        return self._selection(risk, keep_returns).quasispecies(alpha, beta)

    def evolve(
        self,
        alpha: float,
        beta: float,
        risk: PerState,
        time: ArrayLike,
        *,
        discrete: bool = False,
        start: PerState | None = None,
        keep_returns: bool = False,
    ) -> xr.Dataset:
        """Eq. (11) from `start`, or the ancestor: `frequency` over time and state.

        Parameters
        ----------
        alpha : float
            The inverse temperature α of mutation.
        beta : float
            The strength β of selection.
        risk : callable, mapping or array_like
            The risk R of each state.
        time : array_like
            Rising times, or numbers of generations.
        discrete : bool
            Take whole generations, x ← Qx/ΣQx.
        start : callable, mapping or array_like, optional
            The first frequencies.
        keep_returns : bool
            Leave the returning paths on the diagonal.

        Returns
        -------
        xarray.Dataset
            `frequency` and `mean_fitness`.
        """
        start = {self.states[0]: 1.0} if start is None else start
        if isinstance(start, Mapping):
            shares = np.zeros(len(self))
            shares[[self.index(state) for state in start]] = list(start.values())
            start = shares
        matrix = self.matrix(alpha, beta, risk, keep_returns=keep_returns)
        return eigen_dynamics(
            matrix, per_state(start, self.states, "start"), time, discrete=discrete
        )

    def scan(
        self,
        alpha: ArrayLike,
        beta: ArrayLike | None = None,
        risk: PerState | None = None,
        *,
        keep_returns: bool = False,
    ) -> xr.Dataset:
        """Z and its localisation over α. With `beta` and `risk`, the quasispecies over both too.

        Parameters
        ----------
        alpha : array_like
            Values of α.
        beta : array_like, optional
            Values of β.
        risk : callable, mapping or array_like, optional
            The risk R of each state.
        keep_returns : bool
            Leave the returning paths on the diagonal.

        Returns
        -------
        xarray.Dataset
            `statistical_sum` and `path_outcome` along `alpha`. With selection also `eigenvalue`,
            `effective_states` and `outcome` along `alpha` and `beta`.
        """
        alphas = as_vector(alpha, "alpha", ALPHA)
        if beta is None and risk is None:
            return scan_paths(self._paths, self.sizes, alphas)
        if beta is None or risk is None:
            raise InputError("beta, risk: selection needs both: give both, or neither.")
        betas = as_vector(beta, "beta", BETA)
        populations = scan_selection(self._selection(risk, keep_returns), alphas, betas)
        return self.scan(alphas).assign(populations)

    def scan_cut_off(self, alpha: ArrayLike, cut_off: ArrayLike) -> xr.Dataset:
        """`scan(alpha)` at each of these cut-offs, none above the graph's own.

        Parameters
        ----------
        alpha : array_like
            Values of α.
        cut_off : array_like
            The cut-offs.

        Returns
        -------
        xarray.Dataset
            The variables of `scan`, and the number of `states`, along `cut_off`.
        """
        cut_offs = as_vector(cut_off, "cut_off")
        if not self.is_complete and cut_offs.max() > self.sizes.max():
            raise InputError(
                f"cut_off: the graph ends at size {self.sizes.max():g}: "
                f"explore it up to {cut_offs.max():g} first."
            )
        graphs = (self.within(each) for each in track(cut_offs, "cut-offs"))
        scans = [g.scan(alpha).assign(states=labelled("", len(g), "states")) for g in graphs]
        scan = xr.concat(scans, "cut_off", data_vars="all")
        return scan.assign_coords(cut_off=labelled("cut_off", cut_offs, "cut-off"))

    @cached_property
    def _numbers(self) -> dict[Hashable, int]:
        return {state: number for number, state in enumerate(self.states)}

    def _selection(self, risk: PerState, keep_returns: bool) -> Selection:
        return Selection(
            self._paths, per_state(risk, self.states, "risk"), keep_returns=keep_returns
        )
