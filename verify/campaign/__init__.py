"""Many programs: fuzzing, sweeps, shrinking and triage."""
