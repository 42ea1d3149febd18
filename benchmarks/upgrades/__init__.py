"""How well `find_impact(upgrade=)` foresees the lines that an interpreter or a compiler rejects after an upgrade."""
