# One small study of each paper, with chunks so short that both are split.
chunk_seconds: 0.02
studies:
  grid:
    kind: iras_stability
    sigma: {start: 0.05, stop: 0.95, num: 70}
    sigma_bar: {start: 0.05, stop: 1.2, num: 100}
    epsilon: {start: 1e-3, stop: 10, num: 60, scale: log}
  peak:
    kind: error_threshold
    mutation_rate: {start: 0, stop: 0.06, num: 12}
    lengths: [10, 30]
    relative_rate: [0.5, 1.1]
