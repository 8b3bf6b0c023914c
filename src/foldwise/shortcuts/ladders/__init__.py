"""One fit, one search or one kernel that serves many candidates."""
