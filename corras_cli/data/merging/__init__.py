"""Several files as one data set: their `runs`, and the `details` about their instances."""
