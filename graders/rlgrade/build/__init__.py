"""Making an assignment into handout.zip and autograder.zip, and starting a new one."""
