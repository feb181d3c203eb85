"""Square matrices as users give them: dense, sparse, or a `LinearOperator`."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator

from eigensweep.arrays import Floats, as_floats
from eigensweep.errors import InputError

Matrix = Any
"""A NumPy array, a SciPy sparse array or a SciPy `LinearOperator`. It acts on columns."""


def as_square(matrix: Matrix) -> Matrix:
    """An array or a CSR array of finite doubles, or the operator as it is."""
    if sparse.issparse(matrix):
        matrix = sparse.csr_array(matrix)
        as_floats(matrix.data if matrix.nnz else 0, "matrix")
        matrix = matrix.astype(np.float64)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    elif not isinstance(matrix, LinearOperator):
        matrix = as_floats(matrix, "matrix")
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.shape[0]:
        raise InputError(f"matrix: has shape {matrix.shape}: give a square matrix.")
    return matrix


def as_non_negative(matrix: Matrix) -> tuple[Matrix, float]:
    """(A + sI, s), with the least s ≥ 0 that leaves no negative entry.

    Mortality may make the diagonal negative. An operator is taken to be non-negative.
    """
    matrix = as_square(matrix)
    if isinstance(matrix, LinearOperator):
        return matrix, 0.0
    shift = max(0.0, -float(matrix.diagonal().min()))
    if shift:
        matrix = matrix + shift * identity_like(matrix)
    if matrix.min() < 0:
        row, column = np.unravel_index(matrix.argmin(), matrix.shape)
        raise InputError(
            f"matrix: entry ({row}, {column}) is {matrix[row, column]:g}: "
            "only the diagonal may be negative."
        )
    return matrix, shift


def identity_like(matrix: Matrix) -> Matrix:
    size = matrix.shape[0]
    return sparse.eye_array(size, format="csr") if sparse.issparse(matrix) else np.eye(size)


def as_dense(matrix: Matrix) -> Floats:
    if isinstance(matrix, LinearOperator):
        return np.column_stack([matrix @ column for column in np.eye(matrix.shape[0])])
    return matrix.toarray() if sparse.issparse(matrix) else matrix
