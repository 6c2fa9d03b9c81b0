"""`rlgrade experiment`: the lectures' tables and plots, from a submission's own code.

This package ships to students, so it calls their names and holds no solution.
"""
