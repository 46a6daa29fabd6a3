"""The explorer's tabs. Each has a folder, which is imported when the tab is first shown."""

TABS = ("evolve", "parameters", "digits", "playground", "select", "results", "runs")
