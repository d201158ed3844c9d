"""Least-squares terms over robot poses, and the solvers that minimise them."""
