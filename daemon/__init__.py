"""The long-running process: scheduler, workers, delivery loop and HTTP."""
