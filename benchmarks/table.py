"""Times things, and prints each as a row beside its peer."""

import time

MB = 1e6
HEAD = "| Measure | acdc-mcp | Against | Ratio |\n|---|--:|--:|--:|"


def seconds(action, /, *arguments, **options):
    started = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - started


def shown(value):
    return f"{value:.1f} s" if value >= 2 else f"{value * 1000:.1f} ms"


def row(measure, ours, other="", ratio=""):
    print(f"| {measure} | {ours} | {other} | {ratio} |", flush=True)


def compare(measure, ours, name, theirs):
    ratio = f"{theirs / ours:.1f} times as fast" if ours < theirs else f"{ours / theirs:.2f} times as long"
    row(measure, shown(ours), f"{name}: {shown(theirs)}", ratio)


def compare_sizes(measure, ours, name, theirs):
    row(measure, f"{ours / MB:.0f} MB", f"{name}: {theirs / MB:.0f} MB", f"{ours / theirs:.2f} times")
