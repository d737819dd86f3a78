# A credit scorecard. Applicants with no credit file have -999 late payments.
data: scorecard.csv
target: outcome
positive: default
algorithms: scorecard
trials: 12
base_score: 600
base_odds: 50
points_to_double_odds: 20
monotone: true
special_codes: {late_payments: [-999]}
bins: {age: [25, 35, 50]}
