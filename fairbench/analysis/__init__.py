"""From stored rows to a comparison, and from a comparison to text."""
