"""`find_impact` against compilers and traces.

    python -m benchmarks.impact seed python CHECKOUT WORK src tests
    python -m benchmarks.impact breaks WORK [--misses]
    python -m benchmarks.impact trace pytest CHECKOUT WORK tests
    python -m benchmarks.impact tests WORK [--misses]
    python -m benchmarks.impact commits python CHECKOUT WORK [--misses]

`seed` edits signatures in a clone, and asks a compiler what that breaks. `trace` runs the tests of a clone, notes which
functions each file runs, and runs them again for each of a few functions that it makes raise. Both keep the clone and
the truth in the new folder WORK, for `breaks` and `tests`. `commits` asks for the test that a real commit came with.
The last arguments are the folders to check, or what the runner is given. Python needs `pyright` and the checkout's
`.venv`. TypeScript needs `tsc`, and the checkout's `node_modules` with Vitest 4. Java reads `CLASSPATH`.
"""
