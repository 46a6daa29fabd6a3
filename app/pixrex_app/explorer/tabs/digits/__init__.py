"""The Digits tab: the images, with a pattern's matches."""
