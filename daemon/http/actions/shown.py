"""What a form remembers of the finding that its page showed."""

import hashlib

from tfwatch.watch.views import Episode


def digest(episode: Episode) -> str:
    """Of all that a silence would be tied to. Another plan of the same change leaves it as it is."""
    finding = episode.finding
    values = [(value.path, value.verdict, value.drifted) for value in episode.values]
    return hashlib.sha256(repr((finding.action, finding.attributes, values)).encode()).hexdigest()
