"""Is this call ours? An attempt returns the result, or a `Declined`."""
