"""What the pointer does over the picture."""
