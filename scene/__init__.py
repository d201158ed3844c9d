"""Blender's data to and from the core's values: armatures, actions and meshes.

`curves`, `poses`, `ending` and `fbx_converter` also run in a Blender without scipy, so they import
numpy and each other, and nothing of the core.
"""
