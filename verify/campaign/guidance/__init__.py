"""What a campaign learns from the compiler, and how that steers its later programs."""
