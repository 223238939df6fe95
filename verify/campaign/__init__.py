"""A fuzzing campaign: its rounds, their guidance and the workers."""
