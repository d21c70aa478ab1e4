"""What a revision of the source asks of a value, in a form that can be compared with another revision's."""
