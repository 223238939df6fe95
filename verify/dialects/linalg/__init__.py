"""The `linalg` dialect: `generic`, and the named ops that move data."""
