"""OptBinning's default scorecard on each fold of a table. It runs in its own environment.

    python scorecard.py TABLE.csv OUT.csv

TABLE has the inputs, `bad`, and the columns `fold0`, `fold1`, ... of each repeat.
"""

import sys

import pandas as pd
from optbinning import BinningProcess, Scorecard
from sklearn.linear_model import LogisticRegression

table = pd.read_csv(sys.argv[1])
folds = table.filter(regex=r"^fold\d+$")
x, chances = table.drop(columns=["bad", *folds]), pd.DataFrame(index=table.index)
for repeat, fold in folds.items():
    for held in (fold == number for number in fold.unique()):
        for suffix, missing in ("", 0), ("_missing", "empirical"):
            card = Scorecard(BinningProcess(list(x)), LogisticRegression())
            card.fit(x[~held], table.bad[~held], metric_missing=missing)
            chances.loc[held, repeat + suffix] = card.predict_proba(x[held])[:, 1]
chances.to_csv(sys.argv[2], index=False)
