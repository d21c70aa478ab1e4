"""A module for each hazard. Each answers with a sentence of evidence if its hazard is there."""
