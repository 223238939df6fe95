"""The `spirv` dialect, which up to version 15 is spelled `spv`."""
