"""Panels and menus. They only draw."""

import bpy

from . import menus, sidebar

CLASSES = (*menus.CLASSES, *sidebar.CLASSES)


def register() -> None:
    for cls in CLASSES:
        bpy.utils.register_class(cls)


def unregister() -> None:
    for cls in reversed(CLASSES):
        bpy.utils.unregister_class(cls)
