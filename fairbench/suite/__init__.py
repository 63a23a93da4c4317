"""Suite files: finding, reading and validating them."""
