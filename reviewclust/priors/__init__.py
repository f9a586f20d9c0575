"""What is believed of a weight before fitting: rarity, shape, likeness, and other people's lexicons."""
