"""File formats. Nothing here imports bpy."""
