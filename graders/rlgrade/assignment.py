"""`rlgrade.assignment` is the import name of the assignment's folder, whatever that is called.

This file runs only if no assignment is in use yet, as when a failing call is pasted into Python.
"""

from rlgrade.spec.mount import use

use()
