"""Themes and complaints: finding them in a sample of reviews, and what each costs.

All start from `scored`. `wordings` gathers what may name a fault, `blame` tests those, and `complaints` joins and
names them. `themes` finds the themes, or takes the user's `seeds`. `tagged` costs both kinds.
"""
