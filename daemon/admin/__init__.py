"""Tasks that only an admin may ask for, because their results hold values from a plan."""
