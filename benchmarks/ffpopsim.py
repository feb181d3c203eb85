"""One run of FFPopSim, in an environment of its own, as it needs NumPy 1. Prints JSON."""

import json
import sys
import time

import FFPopSim
import numpy as np

length, size, mutations, outcrossing, seed, selection, generations = json.loads(sys.argv[1])
if length > 20:
    population = FFPopSim.haploid_highd(length, rng_seed=seed)
    population.mutation_rate = mutations / length
    population.outcrossing_rate = outcrossing
    population.recombination_model = FFPopSim.CROSSOVERS
    population.crossover_rate = 1 / length
    population.set_wildtype(size)
    evolve = population.evolve
else:
    population = FFPopSim.haploid_lowd(length, rng_seed=seed)
    population.set_genotypes([0], [size])
    population.set_mutation_rates(mutations / length)
    evolve = population.evolve_norec
population.carrying_capacity = size
population.set_fitness_additive(np.full(length, -selection / 2))  # its letters are -1 and +1
started = time.perf_counter()
evolve(generations)
print(json.dumps([time.perf_counter() - started, population.get_allele_frequencies().sum()]))
