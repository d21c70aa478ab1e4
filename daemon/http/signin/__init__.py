"""Sign-in with OpenID Connect, and the sessions that it makes."""
