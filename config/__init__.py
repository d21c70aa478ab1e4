"""The settings model, and the home directory that holds what tfwatch keeps."""
