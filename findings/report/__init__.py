"""What opened, what closed and what still waits: the data of `report` and of a digest."""
