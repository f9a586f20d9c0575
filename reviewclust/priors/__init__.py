"""What is believed of a weight before fitting: from its term's rarity, similar terms, and others' lexicons."""
