"""The measurements quoted in the docs. The product itself imports nothing from here."""
