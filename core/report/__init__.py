"""A robot's motion, and the moves that it is made of, as charts and as a page to read."""
