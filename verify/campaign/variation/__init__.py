"""Programs that differ a little from a given one. `varying` draws them."""
