"""Code that travels with a checkpoint: flat, and importing nothing from the rest of the package."""
