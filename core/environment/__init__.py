"""What particles meet in a scene: colliders and force fields, as arrays."""
