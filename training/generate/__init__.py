"""Generated pages, shadows and photos of them. Every function draws from the `rng` it is given."""
