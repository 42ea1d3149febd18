"""What a change breaks."""
