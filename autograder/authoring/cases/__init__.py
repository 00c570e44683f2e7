"""The search for test cases.

For an exercise of a course, `search` and `defaults` choose the visible cases and `twins` the hidden ones.
They draw inputs through `choices`, run code in the `harness`, and describe inputs with `traits`.

For a teacher's own cases file there is no `draw`. `shapes` and `variations` guess one from the cases, and
`mutation_testing` uses it, with `instrumentation`, to find the cases that `proposals` writes out.

Both searches try the `mutants` of the solution.
"""
