"""Optimising where a mechanism's joints sit and point, together with its motion."""
