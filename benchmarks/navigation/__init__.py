"""`find_symbol` against compilers.

    python -m benchmarks.navigation truth python werkzeug werkzeug.json
    python -m benchmarks.navigation score werkzeug.json [--misses]
    python -m benchmarks.navigation speed django.json

`truth` asks a compiler, once, what each call of a checkout means. `score` and `speed` read the file that it wrote.
"""
