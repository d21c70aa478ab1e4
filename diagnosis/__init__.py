"""Pure functions from a plan, and what is remembered, to findings."""
