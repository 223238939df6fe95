"""Each op's parameters, described once for generating, shrinking and enumerating."""
