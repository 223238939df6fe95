"""Each op's spellings, typing rule and meaning, in one place."""
