# yaml-language-server: $schema=schema.json
# Cluster-sized studies. See the cost first, then read docs/clusters.md:
#   eigensweep estimate config/hpc.yaml
#   eigensweep run config/hpc.yaml --profile slurm
seed: 0
chunk_seconds: 600

studies:
  # 10⁹ cells.
  stability:
    kind: iras_stability
    sigma: {start: 0.0005, stop: 0.9995, num: 1999}
    sigma_bar: {start: 0.00075, stop: 1.5, num: 2000}
    epsilon: {start: 1e-3, stop: 100, num: 251, scale: log}
    max_iterations: 20000

  rfmr:
    kind: rfmr
    replicates: 5000
    surrogates: 1000000
    map_noise_variance: {start: 1e-7, stop: 1e-3, num: 500, scale: log}
    map_surrogate_variance: {start: 1e-6, stop: 1e-2, num: 500, scale: log}
    map_max_iterations: 5000

  # A million fits of the sampled algorithm.
  finite_samples:
    kind: iras_sampled
    sigma: {start: 0.05, stop: 0.95, num: 19}
    sigma_bar: {start: 0.04, stop: 1, num: 25}
    dimension: [10, 30, 90]
    samples: [400, 2000, 10000]
    surrogates: [1000, 5000, 25000]
    step: [paper, power]
    noise: [gaussian, student]
    replicates: 20
    max_iterations: 200
    tolerance: 1e-4

  error_threshold:
    kind: error_threshold
    lengths: [10, 100, 1000, 10000, 100000]
    relative_rate: {start: 0, stop: 1.4, num: 701}

  # 268 million genotypes in each landscape.
  rugged:
    kind: quasispecies
    landscape: nk
    length: 28
    selection: 4
    ruggedness: [2, 4, 8]
    replicates: 4
    mutation_rate: {start: 0.002, stop: 0.06, num: 30}

  finite_population:
    kind: finite_population
    length: 100
    population_size: {start: 100, stop: 100000, num: 7, scale: log}
    recombination: [0, 0.1, 0.3, 1]
    mutation_rate: {start: 0.005, stop: 0.025, num: 41}
    generations: 5000
    replicates: 32

  learning:
    kind: learning
    problem: classification
    alpha: {start: 2.3, stop: 12, num: 12, scale: log}
    sample_size: [15, 30, 100, 300]
    replicates: 2000
