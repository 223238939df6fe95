"""Hash-consed bit-vector and float terms, and the back ends that evaluate and solve them."""
