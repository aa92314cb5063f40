"""The scene model, and the model that chooses between it and the page model."""
