rule generate_dataset:
    """Simulate the data that a study works on."""
    input:
        plan.inputs("dataset"),
    output:
        dataset=update(f"{RESULTS}/datasets/{{name}}.nc"),
    log:
        f"{LOGS}/dataset/{{name}}.log",
    benchmark:
        f"{BENCHMARKS}/dataset/{{name}}.tsv"
    wildcard_constraints:
        name=plan.names("dataset"),
    threads: plan.threads("dataset")
    resources:
        **plan.resources("dataset"),
    params:
        job=plan.command("dataset"),
    shell:
        WORKER
