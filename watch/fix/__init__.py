"""`fix`: advice for a phantom, and a patch that trial plans have checked."""
