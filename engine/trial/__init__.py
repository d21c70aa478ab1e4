"""Trial plans of edited source, in a scratch copy."""
