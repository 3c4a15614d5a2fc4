"""The recipes for the files that Earmark ships. See docs/training.md."""
