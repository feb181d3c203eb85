# yaml-language-server: $schema=schema.json
# All the methods, the network included, which needs `make neural`. Several CPU hours:
#   snakemake --configfile config/methods-large.yaml
seed: 0

studies:
  methods_large: &grid
    kind: methods
    system: [spring, pendulum, lotka_volterra, duffing, henon_heiles, morse, lorenz, random_walks]
    noise: [0.003, 0.01, 0.05, 0.15]
    samples: [40, 200, 1000]
    replicates: 10
    method: [pca, ratio, paper, power, discover, neural]

  # CPU times differ from run to run, so they have a file of their own.
  methods_large_times:
    <<: *grid
    noise: 0.01
    replicates: 2
    timed: true
