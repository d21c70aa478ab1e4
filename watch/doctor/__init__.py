"""Check everything that tfwatch needs, and say how to mend what is wrong."""
