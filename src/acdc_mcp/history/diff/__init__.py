"""What differs between two states: `comparisons` lists the files, `patches` their lines, and `summaries` the rest.

`differences` is the one diff of two texts' `declarations`. `uncommitted` makes the comparison whose newer side is a
workspace's files on disk.
"""
