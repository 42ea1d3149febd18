"""What a change did to declarations."""
