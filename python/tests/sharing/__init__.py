"""What the tests of sharing need. Their scenes run on a GPU, and on the simulated driver."""
