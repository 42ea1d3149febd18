"""Measurements. Run each as `python -m benchmarks.NAME --help`, with the product and its `dev` extra installed."""
