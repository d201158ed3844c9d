"""Retargeting a folder of motions, in many processes, so that it can be resumed."""
