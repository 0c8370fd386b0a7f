"""What is built on the core, each with its own results."""
