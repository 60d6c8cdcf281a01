"""Benchmarks and experiments. Run them from the top folder, as modules."""
