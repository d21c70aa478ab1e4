"""`diff`: a fresh plan with its values, less those that are secret. Nothing of it is stored."""
