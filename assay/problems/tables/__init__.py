"""What classification and regression share."""
