"""From texts to term ids: cleaning → tokens → words → stream → vectorizer."""
