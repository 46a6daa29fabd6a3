"""What is shown of a run, worked out once for the commands, the reports and the explorer."""
