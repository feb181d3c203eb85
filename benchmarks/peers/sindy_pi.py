"""PySINDy's implicit form (SINDy-PI) on one table after another. Runs without eigensweep.

Each line of input is JSON with a table, the number of its laws, and whether rates are needed.
Each line of output holds the formulas and the CPU seconds.

Every term is regressed on the others, after each run's mean is taken out, by PySINDy's SINDyPI
and STLSQ. The models with the least residual for their size are kept, if they are independent.
A residual is taken relative to that on shuffled columns, or x − sin x − x³/6 would win.
"""

import contextlib
import io
import json
import sys
import time
import warnings

import numpy as np
import pandas as pd
import pysindy

MAX_TERMS = 70
THRESHOLDS = (0.02, 0.1, 0.3)
PRICE = 0.1
"""Of a term, in the logarithm of the residual."""


def libraries(values):
    functions = [lambda x: np.sin(x), lambda x: np.cos(x), lambda x: np.log(x)]
    names = [lambda x: f"sin({x})", lambda x: f"cos({x})", lambda x: f"log({x})"]
    usable = 3 if values.min() > 0 else 2
    for degree in (1, 2, 3, 4):
        yield pysindy.PolynomialLibrary(degree, include_bias=False)
    for degree in (1, 2):
        curves = pysindy.CustomLibrary(functions[:usable], names[:usable])
        yield pysindy.PolynomialLibrary(degree, include_bias=False) + curves


def supports(terms):
    """Sets of terms, each led by the one that the others predict."""
    implicit = pysindy.SINDyPI(reg_weight_lam=1e-3).fit(terms, terms).coef_
    for lead, row in enumerate(implicit):
        others = np.delete(np.arange(len(row)), lead)
        for threshold in THRESHOLDS:
            sparse = pysindy.STLSQ(threshold, alpha=1e-4).fit(terms[:, others], terms[:, lead])
            yield lead, tuple(others[sparse.coef_[0] != 0])
            yield lead, tuple(others[np.abs(row[others]) > threshold])


def within(terms, runs):
    terms = pd.DataFrame(np.asarray(terms))
    return (terms - terms.groupby(runs).transform("mean")).to_numpy()


def models(table, runs):
    """(cost, formula, gradient at some rows)."""
    values = table.to_numpy()
    shuffled = table.groupby(runs).transform(np.random.default_rng(0).permutation).to_numpy()
    probe = values[:: len(values) // 30]
    for library in libraries(values):
        if library.fit(values).n_output_features_ > MAX_TERMS:
            continue
        names = [name.replace(" ", "*") for name in library.get_feature_names(list(table))]
        terms, unrelated = (within(library.transform(rows), runs) for rows in (values, shuffled))
        sizes = np.linalg.norm(terms, axis=0)
        terms = np.linalg.qr(terms / sizes, mode="r")
        moved = [library.transform(probe + step) for step in np.diag(1e-6 * values.std(axis=0))]
        slopes = np.array(moved) - np.asarray(library.transform(probe))
        for lead, support in {model for model in supports(terms) if model[1]}:
            theta = np.zeros(len(names))
            theta[list(support)] = np.linalg.lstsq(terms[:, support], terms[:, lead])[0]
            theta[lead] = -1
            cost = np.log(
                np.linalg.norm(terms @ theta) / np.linalg.norm(unrelated @ (theta / sizes))
            )
            theta /= sizes
            formula = " + ".join(f"{theta[at]:.10g}*{names[at]}" for at in (lead, *support))
            yield cost + PRICE * len(support), formula, (slopes @ theta).T


def laws(frame, count, rates):
    table = frame.drop(columns=["run", "t"])
    if rates:
        smooth = pysindy.SmoothedFiniteDifference(smoother_kws={"window_length": 7, "polyorder": 4})
        parts = [
            smooth(run[list(table)].to_numpy(), run.t.to_numpy()) for _, run in frame.groupby("run")
        ]
        table = table.join(pd.DataFrame(np.vstack(parts), columns=[f"d{x}_dt" for x in table]))
    kept, normals = [], []
    for _, formula, slopes in sorted(models(table, frame.run), key=lambda model: model[0]):
        normal = slopes / (np.linalg.norm(slopes, axis=1, keepdims=True) + 1e-300)
        singular = np.linalg.svd(np.stack([*normals, normal], axis=1), compute_uv=False)
        if len(kept) < count and np.median(singular[:, -1]) > 0.05:
            kept.append(formula)
            normals.append(normal)
    return kept


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for line in sys.stdin:
        job, start = json.loads(line), time.process_time()
        with contextlib.redirect_stdout(io.StringIO()):
            formulas = laws(pd.DataFrame(job["table"]), job["laws"], job["rates"])
        print(
            json.dumps({"formulas": formulas, "seconds": time.process_time() - start}), flush=True
        )
