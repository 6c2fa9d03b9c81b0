"""What an assignment and a check are, and a course's settings."""
