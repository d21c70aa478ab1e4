"""The write path: from a request to plan, or a plan made elsewhere, to a recorded run."""
