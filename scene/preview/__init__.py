"""A video of person and robot, rendered by a Blender process of its own.

`actors`, `staging` and `job` need the core and no Blender, so that the command can use them.
`studio` and `renderer` need Blender and nothing of the core. A `Take` passes between the two.
"""
