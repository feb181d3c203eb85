import xarray as xr
from project import Project

from eigensweep.pipeline.jobs import jobs_of
from eigensweep.pipeline.store import Store

WORKER = ("eigensweep.pipeline.worker",)
RFMR = {
    "kind": "rfmr",
    "replicates": 2,
    "surrogates": 5000,
    "iterations": 3,
    "map_noise_variance": 1e-5,
    "map_surrogate_variance": [1e-5, 3e-5],
}
STUDIES = {
    "ring": RFMR,
    "grid": {"kind": "iras_stability", "sigma": [0.3, 0.6], "sigma_bar": [0.5, 0.9], "epsilon": 1},
    "peak": {"kind": "error_threshold", "length": 8, "lengths": [5, 9], "relative_rate": [0.5, 1]},
}


def test_results_are_labelled_and_depend_on_neither_chunks_cores_nor_other_studies(tmp_path):
    whole, cut = Project(tmp_path / "whole"), Project(tmp_path / "cut")
    whole.configure(**STUDIES)
    figure = "results/figures/ring_map.png"
    whole.run(figure, "results/grid.nc", "results/peak.nc")
    cut.configure(ring=RFMR, chunk_seconds=4e-3)
    cut.run(figure, "--cores", "1")
    assert len(list(cut.results.glob(".work/chunks/ring/*"))) > 3
    assert cut.outputs().items() <= whole.outputs().items()
    assert len(cut.outputs()) == 5

    # On a cluster, a job is no fork. It must write and import the same.
    store = Store(cut.results)
    jobs = jobs_of(store.load_plan("ring"))
    for job in (jobs[1], next(job for job in jobs if job.name == "ring_map")):
        forked = store.receipt(job.outputs[0])
        store.forget(job)
        cut.run("results", job.stage, "ring", job.digest, "1", command=WORKER)
        afresh = store.receipt(job.outputs[0])
        assert (afresh.sha256, afresh.observed) == (forked.sha256, forked.observed)

    (cut.results / "datasets" / "ring.nc").write_text("damaged")
    (cut.folder / figure).write_text("damaged")
    assert cut.pending() >= {"generate_dataset ring", "render_figure ring_map"}
    assert cut.pending(figure) == {"render_figure ring_map"}

    for path in [*whole.results.glob("*.nc"), whole.results / "datasets" / "ring.nc"]:
        result = xr.load_dataset(path)
        assert {"format_version", "spec", "seed", "code_digest"} <= set(result.attrs)
        assert all("long_name" in variable.attrs for variable in result.variables.values())
        assert set(result.dims) <= set(result.coords)
    outcome = xr.load_dataset(whole.results / "grid.nc").outcome
    meanings = dict(zip(outcome.flag_values, outcome.flag_meanings.split(), strict=True))
    assert [meanings[code] for code in outcome[0, :, 0].values] == ["converged", "two_cycle"]
