"""How each check looks at a student's code. These files go to students, so they hold no answers."""
