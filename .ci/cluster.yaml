# One small study of each paper. Every cell is a chunk, however cheap it is.
chunk_seconds: 1e-15
studies:
  grid:
    kind: iras_stability
    sigma: 0.3
    sigma_bar: [0.5, 0.9]
    epsilon: 1
  peak:
    kind: error_threshold
    mutation_rate: [0.01, 0.06]
    lengths: [10]
    relative_rate: [0.5]
