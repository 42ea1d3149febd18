"""Draws median times as an SVG of bars, on a logarithmic scale."""

import math

from benchmarks.table import shown

_LEFT, _DECADE, _ROW = 230, 130, 22


def draw(groups):
    """`groups` is {title: {tool: seconds}}. The scale starts at one millisecond."""
    parts, y = [], 8
    for title, times in groups.items():
        parts.append(f'<text x="10" y="{(y := y + _ROW)}" font-weight="bold">{title}</text>')
        for tool, value in times.items():
            width, y = max(2, _DECADE * math.log10(value * 1000)), y + _ROW
            colour = "#1f6feb" if tool.startswith("acdc-mcp") else "#9aa4af"
            parts.append(f'<text x="{_LEFT - 8}" y="{y}" text-anchor="end">{tool}</text>')
            parts.append(f'<rect x="{_LEFT}" y="{y - 13}" width="{width:.0f}" height="16" fill="{colour}"/>')
            parts.append(f'<text x="{_LEFT + width + 6:.0f}" y="{y}">{shown(value)}</text>')
        y += 8
    parts.append(
        f'<text x="10" y="{y + _ROW}" fill="#57606a">Medians, on a logarithmic scale. Shorter is faster.</text>'
    )
    frame = f'width="720" height="{y + _ROW + 12}" font-family="sans-serif" font-size="13"'
    ground = '<rect width="100%" height="100%" fill="white"/>'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', ground, *parts, "</svg>", ""])
