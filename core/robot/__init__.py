"""Robots: description, kinematics, anatomy, soles and collision shapes."""
