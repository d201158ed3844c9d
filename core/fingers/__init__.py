"""Retargeting a hand, on the kinematics, terms and solvers of the body."""
