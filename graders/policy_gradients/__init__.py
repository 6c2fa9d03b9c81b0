"""The assignment that comes with rlgrade. This file lets type checkers follow its imports."""
