"""`fix`: advice for a phantom, and an `ignore_changes` patch that a trial plan has checked."""
