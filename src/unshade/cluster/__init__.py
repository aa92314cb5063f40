"""Run a batch on a Ray cluster, over storage that every node sees."""
