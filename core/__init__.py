"""The bpy-free core."""
