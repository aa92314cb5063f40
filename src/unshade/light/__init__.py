"""Estimate the light on a photo and divide it out: arrays in, arrays out."""
