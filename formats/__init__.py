"""File formats, a package for each. The modules here, and `threejs/`, are what they share. Nothing imports bpy."""
