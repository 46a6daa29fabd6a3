"""The search for a scorecard: yes/no rules, each a regex in a box, with points for each class."""
