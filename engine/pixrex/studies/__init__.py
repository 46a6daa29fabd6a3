"""The experiments of the paper and of the post, each made of many runs."""
