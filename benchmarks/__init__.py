"""Each feature beside its baseline. Run all with `python -m benchmarks`, or name some modules."""
