"""Short stretches of reviews, fit to show: contact details are masked, and the telling words marked."""
