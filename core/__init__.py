"""Effect data, the schedule and the law. Nothing here imports bpy."""
