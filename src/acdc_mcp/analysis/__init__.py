"""What else a change touches.

`changes` turns a diff into changed definitions, and opens the code twice: as it was and as it is. `breaks` resolves
each use in both and compares, and `contracts` does so for subtypes. `dependants` walks from caller to caller, and
`tests` picks from that walk the tests to run.
"""
