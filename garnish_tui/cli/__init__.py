"""The command line. It parses arguments and prints results, and the rules live elsewhere."""
