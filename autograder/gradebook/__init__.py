"""The adapter to nbgrader: its gradebook and its `autograded/` folder, the only store of marks."""
