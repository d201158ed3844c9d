"""Bundled data: robots and sample motions."""
