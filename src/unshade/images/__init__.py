"""Encoded images and PIL images, to and from the arrays that the light is estimated on."""
