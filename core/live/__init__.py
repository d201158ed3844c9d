"""Sensors in and joint angles out, as they happen."""
