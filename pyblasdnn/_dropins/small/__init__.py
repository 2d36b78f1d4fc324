"""The part `small`: calls whose time goes into finding out what they mean."""
