"""What a person sees. `commands` carries out each command; `progress` and `output` draw for it."""
