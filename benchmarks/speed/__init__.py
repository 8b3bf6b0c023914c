"""The parts of `python -m benchmarks`: tables, jobs, workloads, specialists, measuring and reporting."""
