"""What the two formats for three.js, wawa-vfx and three.quarks, share."""
