"""What the Python API and the command line share: a file for each command."""
