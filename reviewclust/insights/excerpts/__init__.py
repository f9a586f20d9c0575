"""Short stretches of reviews, fit to show: contact details and people's names are masked."""
