"""Step 5: a report on the terminal, on Gradescope and in HTML."""
