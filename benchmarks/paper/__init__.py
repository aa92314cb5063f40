"""The experiments of the paper, and the targets of the guard: `python -m benchmarks.paper`."""
