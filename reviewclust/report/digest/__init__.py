"""What the page shows of a run, chosen and put in order. The templates only lay it out."""
