"""What is done to an image before it is matched: normalizing, deskewing, augmenting, binarizing."""
