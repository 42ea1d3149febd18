"""What differs between two states: `comparisons` lists the files, `definitions` reads them, and `patches` their lines.

`uncommitted` makes the comparison whose newer side is a workspace's files on disk.
"""
