# yaml-language-server: $schema=schema.json
# The default studies. Each writes results/<name>.nc and results/figures/<name>_*.pdf and .png.
# docs/configuration.md lists every kind of study, with its keys and their defaults.
seed: 0

studies:
  # Section IV of Teichner, Meir and Margaliot, with their parameters.
  rfmr:
    kind: rfmr
    rates: [2, 5, 5, 0, 1]
    start: [0.71, 0.9, 0.28, 0.8, 0.76]
    time_step: 0.001
    samples: 2000
    noise_variance: 1e-5
    surrogate_variance: 2e-5
    theta0: [-0.12, 0.20, 0.41, 0.76, 0.45]
    replicates: 100

  stability:
    kind: iras_stability
    sigma: {start: 0.005, stop: 0.995, num: 199}
    sigma_bar: {start: 0.005, stop: 1.6, num: 320}
    epsilon: {start: 1e-3, stop: 100, num: 21, scale: log}
    max_iterations: 5000

  # The sampled algorithm: its stable region, the loss of the invariant, and its surrogates.
  finite_samples:
    kind: iras_sampled
    sigma: {start: 0.1, stop: 0.9, num: 9}
    sigma_bar: {start: 0.1, stop: 0.9, num: 11}
    dimension: 16
    samples: [50, 200, 2000]
    surrogates: 3000
    replicates: 5
    max_iterations: 60
    tolerance: 1e-3

  finite_noise:
    kind: iras_sampled
    sigma: {start: 0.15, stop: 0.99, num: 15}
    sigma_bar: 1
    dimension: 50
    samples: [100, 400, 2500]
    surrogates: 5000
    step: power
    replicates: 5
    tolerance: 1e-3

  finite_surrogates:
    kind: iras_sampled
    sigma: 0.3
    sigma_bar: {start: 0.05, stop: 0.75, num: 15}
    dimension: 20
    samples: 1000
    surrogates: [100, 500, 5000]
    tolerance: 1e-4

  error_threshold:
    kind: error_threshold
    length: 50
    peak: 10
    lengths: [10, 30, 100, 1000, 10000]

  # Every numbered statement of both publications, checked: results/claims.md.
  claims:
    kind: claims

  # Kozyrev's generalised mutation model: its phase transition, and two patterns of genomes.
  mutation_transition:
    kind: mutation_transition
    cut_off: [4, 16, 64, 256, 1024]

  orthologs:
    kind: orthologs

  paralogs:
    kind: paralogs

  # Learning by a population, on synthetic data. Give `data` and `target` to use your own table.
  learning_classification:
    kind: learning
    problem: classification
    noise: 0.2
    sample_size: [30, 100]
    replicates: 8

  learning_regression:
    kind: learning
    problem: regression
    noise: 0.2
    sample_size: [15, 60]
    replicates: 8

  learning_conserved:
    kind: learning
    problem: conserved
    noise: 0.1
    beta: [10, 50]
    sample_size: [3, 10]
    test_size: 500
    replicates: 4

  # Laws from noisy samples. For your own measurements, give `file` in place of `system`.
  discovery_lotka_volterra:
    kind: discovery
    system: lotka_volterra

  discovery_kepler:
    kind: discovery
    system: kepler

  # Eigen's model: located thresholds, rugged landscapes, dynamics and perturbation theory.
  phase_diagram:
    kind: quasispecies
    landscape: single_peak
    length: 30
    selection: {start: 0.1, stop: 30, num: 20, scale: log}
    mutation_rate: {start: 0, stop: 0.14, num: 100}

  finite_size:
    kind: quasispecies
    landscape: single_peak
    length: [8, 12, 16, 20, 25, 30, 40, 50]
    selection: 9
    mutation_rate: {start: 0, stop: 0.35, num: 141}

  flattest:
    kind: quasispecies
    landscape: two_peaks
    length: 30
    selection: {start: 1, stop: 16, num: 11}
    plateau: 0.7
    mutation_rate: {start: 0, stop: 0.14, num: 141}

  rugged:
    kind: quasispecies
    landscape: nk
    length: 12
    selection: 4
    ruggedness: [0, 2, 4, 6, 8, 10]
    replicates: 3
    mutation_rate: {start: 0.002, stop: 0.2, num: 100}

  mutagenesis:
    kind: mutagenesis

  # Finite populations: the threshold against 1/√N, and under recombination.
  drift:
    kind: finite_population
    length: 100
    population_size: [50, 100, 200, 500, 2000, 10000, 1000000]
    mutation_rate: {start: 0.008, stop: 0.026, num: 19}
    generations: 300

  recombination:
    kind: finite_population
    length: 30
    population_size: 300
    recombination: [0, 0.5, 1]
    mutation_rate: {start: 0.035, stop: 0.075, num: 9}
    generations: 100

  relaxation:
    kind: relaxation

  perturbation:
    kind: perturbation
    selection: 1
    mutation_rate: {start: 1e-4, stop: 0.05, num: 80, scale: log}

  # Five ways to find a law, compared. config/methods-large.yaml adds the network and CPU times.
  methods:
    kind: methods
    replicates: 1
