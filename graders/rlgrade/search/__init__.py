"""Finding the line of a mistake, by trying small edits of the student's own code.

All of this runs in a worker of its own, which gets the visible cases and decides no verdict.
"""
