"""Growing trees. Read id3.py, c45.py or cart.py for an algorithm, and grow.py for the recursion."""
