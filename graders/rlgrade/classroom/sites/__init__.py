"""Canvas's gradebook and Moodle's worksheet: reading them, and what each site imports."""
