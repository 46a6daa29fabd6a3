"""The Select tab: choosing and weighting features."""
