"""What a reference means: the rules that all languages share."""
