"""Private checkouts of git sources, and the commit that a local folder is on."""
