"""Generators, networks and training scripts. Not part of the installed package."""
