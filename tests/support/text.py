"""File contents that are the same in every run."""

import random


def noise(size, seed=0):
    """Lines of random words, which neither compress well nor repeat."""
    return random.Random(seed).randbytes(size * 4 // 9).hex(" ", 4).replace("0 ", "0\n")


def slow_to_index(word):
    """Files that all hold the word, and keep a worker busy for long enough to be interrupted."""
    return {f"{number}.txt": f"{word}\n{noise(50_000, f'{word}{number}')}" for number in range(20)}
