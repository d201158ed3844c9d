"""Kinemime makes a robot move like a person. The Python API is `kinemime.core`."""
