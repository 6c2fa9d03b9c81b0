"""`rlgrade audit`: measuring an assignment's checks on wrong and right code."""
