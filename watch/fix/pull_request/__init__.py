"""`fix --pr`: a checked patch as a branch and a pull request, one of each for a group."""
