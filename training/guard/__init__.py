"""The few-shot detector: its first stage. The second needs no PyTorch, and is in the package."""
