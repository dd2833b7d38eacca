"""Makes the files that tests, fuzz seeds and benchmarks play."""
