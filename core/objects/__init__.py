"""The objects that layers emit from, aim at and draw, as arrays."""
