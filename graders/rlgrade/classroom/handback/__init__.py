"""The feedback that goes back to students."""
