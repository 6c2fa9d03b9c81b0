"""What handout.zip and autograder.zip hold."""
