"""Kinemime makes a robot move like a person. The Python API is `kinemime.core`."""

# The imports are inside the functions, as the command and the API must load without Blender.


def register() -> None:
    from . import operators, panels

    operators.register()
    panels.register()


def unregister() -> None:
    from . import operators, panels

    panels.unregister()
    operators.unregister()
