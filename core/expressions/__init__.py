"""The expression graph that the law is written in, and the back ends that run it."""
