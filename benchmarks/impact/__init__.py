"""`find_impact` against compilers and traces.

    python -m benchmarks.impact seed python CHECKOUT WORK src tests
    python -m benchmarks.impact breaks WORK [--misses]
    python -m benchmarks.impact trace python CHECKOUT WORK tests
    python -m benchmarks.impact tests WORK [--misses]
    python -m benchmarks.impact speed python CHECKOUT WORK src tests

`seed` edits signatures in a clone, and asks a compiler what that breaks. `trace` runs the tests of a clone, and notes
which functions each file runs. Both keep the clone and the truth in the new folder WORK, for `breaks` and `tests`.
The last arguments are the folders to check, or the tests to run. Python needs `pyright` and the checkout's `.venv`.
TypeScript needs `tsc`, and a `node_modules` above WORK with vitest, @types/node and @types/jest.
Java reads `CLASSPATH`.
"""
