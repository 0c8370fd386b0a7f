"""Reading rules from text, which is never evaluated."""
