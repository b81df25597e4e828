"""What is being played with."""
