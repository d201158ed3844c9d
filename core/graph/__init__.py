"""Cutting motion into moves, and joining moves into new motion."""
