"""Plan JSON and HCL source, read into a small typed model."""
