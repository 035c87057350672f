"""What a person reads of a change, and what they have read already."""
