"""Statistics of played episodes, and their exports."""
