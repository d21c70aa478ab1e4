"""What is open in each workspace, and how it is muted, folded and ordered."""
