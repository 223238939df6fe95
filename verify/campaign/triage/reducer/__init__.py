"""Making a program smaller, on its IR. It knows of no compiler, and of no op by its meaning."""
