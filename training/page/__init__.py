"""The page model."""
