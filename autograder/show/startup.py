"""Each kernel runs this as it starts, so that even an error before a notebook's first cell is explained."""

if __import__("os").path.isdir("casos"):
    __import__("autograder.suite")
