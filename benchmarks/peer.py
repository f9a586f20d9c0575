"""The pipeline to beat: TF-IDF of words and pairs, and ridge with its penalty chosen by five folds.

python -m benchmarks.peer train REVIEWS.csv MODEL
python -m benchmarks.peer predict MODEL REVIEWS.csv OUT.csv
"""

import sys
from collections.abc import Sequence
from dataclasses import dataclass

import joblib
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import Pipeline, make_pipeline

from reviewclust.arrays import Floats


@dataclass
class Peer:
    pipeline: Pipeline
    scale: tuple[float, float]

    @classmethod
    def fit(cls, texts: Sequence[str], ratings: Floats, characters: bool = False) -> "Peer":
        """`characters` is for scripts without spaces, where its words would be whole clauses."""
        tfidf = TfidfVectorizer(
            analyzer="char" if characters else "word", ngram_range=(1, 2), min_df=3, sublinear_tf=True
        )
        folds = KFold(5, shuffle=True, random_state=0)
        ridge = GridSearchCV(
            Ridge(), {"alpha": [0.1, 0.3, 1, 3]}, scoring="neg_mean_squared_error", cv=folds, n_jobs=-1
        )
        return cls(make_pipeline(tfidf, ridge).fit(texts, ratings), (ratings.min(), ratings.max()))

    def predict(self, texts: Sequence[str]) -> Floats:
        return self.pipeline.predict(texts).clip(*self.scale)


if __name__ == "__main__":
    command, *paths = sys.argv[1:]
    if command == "train":
        table = pd.read_csv(paths[0], keep_default_na=False)
        joblib.dump(Peer.fit(table["review"], table["rating"].to_numpy()), paths[1])
    else:
        table = pd.read_csv(paths[1], keep_default_na=False)
        table.assign(predicted_rating=joblib.load(paths[0]).predict(table["review"])).to_csv(
            paths[2], index=False
        )
