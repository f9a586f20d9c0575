"""Does clustering the samples find the four critics of Pang and Lee's film reviews?

python examples/film_critics.py CSV    (scripts/fetch_movies.py downloads it: review, rating, critic)
"""

import sys

import pandas as pd
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score

from reviewclust import SampleClusteredRegressor

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    reviews = pd.read_csv(sys.argv[1])
    X = TfidfVectorizer(max_features=5000, sublinear_tf=True).fit_transform(reviews["review"])
    found = {
        f"alpha={alpha}": SampleClusteredRegressor(4, alpha, n_init=3).fit(X, reviews["rating"]).labels_
        for alpha in (0.1, 1, 10)
    }
    found["k-means on the words"] = KMeans(4, n_init=3, random_state=0).fit_predict(X)
    truths = {"critic": reviews["critic"], "rating quartile": pd.qcut(reviews["rating"], 4, labels=False)}
    results = pd.DataFrame(
        {
            f"ARI with {name}": {
                method: adjusted_rand_score(truth, labels) for method, labels in found.items()
            }
            for name, truth in truths.items()
        }
    )
    print(results.round(3).to_string())
